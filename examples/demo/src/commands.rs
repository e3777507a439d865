//! Sends the commands of people and bots through a session or a client.

use std::time::Duration;

use anyhow::Result;
use tickback::{Game, Simulation};
use tickback_games::{Bot, bot_command, bot_input};
use tickback_net::{NetError, Participant, Status};

type Machine<'m, G> = dyn Participant<Sim = Simulation<'static, G>> + 'm;

/// Queues a command. The queue is full only while the match or the seat stands still, and the command is then dropped.
pub(crate) fn send_command<G: Game>(machine: &mut Machine<G>, seat: usize, command: &G::Command) -> Result<()> {
    match machine.send_command_bytes(seat, &postcard::to_allocvec(command)?) {
        Err(NetError::TooManyCommands { .. }) => Ok(()),
        outcome => Ok(outcome?),
    }
}

/// Updates a machine with a bot in each of its seats.
pub(crate) fn update_bots<G: Bot>(machine: &mut Machine<G>, elapsed: Duration) -> Result<Status> {
    let mut commands = Vec::new();
    let status = machine.update_with(elapsed, &mut |seat, sim| {
        commands.extend(bot_command(sim, seat).map(|command| (seat, command)));
        bot_input(sim, seat)
    })?;
    commands.iter().try_for_each(|(seat, command)| send_command(machine, *seat, command))?;
    Ok(status)
}
