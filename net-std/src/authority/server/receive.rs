//! What the server does with each genuine datagram: admission, greetings, inputs and commands.

use tickback::Simulate;
use tracing::{info, warn};

use super::admission::{Clients, find_place};
use super::broadcast::Viewing;
use super::remote::{Admitted, ClientPhase, Part, RemoteClient, Simulating};
use super::round::Round;
use crate::authority::protocol::{ClientMessage, ClientPacket, Role, Stage};
use crate::game::StateFrom;
use crate::input::Seats;
use crate::link::{Arrival, Opening, Rejected};
use crate::{Dismissal, Notice, PeerId};

pub(super) fn receive<S: Simulate<'static>>(
    (id, arrival): (PeerId, Arrival),
    clients: &mut Clients,
    round: &mut Round<S>,
) -> Result<(), Rejected> {
    if arrival.opening == Some(Opening::Restart) {
        clients.get_mut(&id).ok_or(Rejected)?.restart();
    }
    loop {
        let client = clients.get_mut(&id).ok_or(Rejected)?;
        let Some(bytes) = client.link.poll_message() else { return receive_packet(&arrival, client, round) };
        let message = postcard::from_bytes(&bytes).map_err(|_| Dismissal::Misbehaved);
        if let Err(reason) = message.and_then(|message| receive_message(id, message, clients, round)) {
            clients.get_mut(&id).ok_or(Rejected)?.dismiss(reason);
        }
    }
}

fn receive_message<S: Simulate<'static>>(
    id: PeerId,
    message: ClientMessage,
    clients: &mut Clients,
    round: &mut Round<S>,
) -> Result<(), Dismissal> {
    let Some(client) = clients.get_mut(&id) else { return Ok(()) };
    if let (ClientMessage::Join(join), ClientPhase::Connecting { .. }) = (&message, &client.phase) {
        let seat = find_place(clients, id, *join, round.seats(), round.watchers)?.map(|place| round.new_seat(place));
        clients.get_mut(&id).ok_or(Dismissal::Closed)?.admit(join.role, seat, join.room as usize);
        return Ok(());
    }
    let Admitted { role, seat, part, .. } = client.admitted_mut().ok_or(Dismissal::Misbehaved)?;
    match (message, &part) {
        (ClientMessage::Greeting { round: theirs, .. } | ClientMessage::Command { round: theirs, .. }, _)
            if theirs < round.terms.round => {}
        (ClientMessage::Greeting { greeting, .. }, Part::Loading { .. }) if *role != Role::Viewer => {
            if let Err(refusal) = round.terms.greeting.check(&greeting, id, Seats::NONE, StateFrom::Us) {
                warn!(%refusal, "a client is refused");
                round.history.notices.push(Notice::Refused { peer: id });
                round.refusal = Some(refusal);
                return Err(Dismissal::Removed);
            }
            info!(peer = id.0, "a client has built the match");
            *part = Part::Simulating(Simulating {
                lacks_start: greeting.start != round.terms.greeting.start,
                ..Simulating::default()
            });
        }
        (ClientMessage::Command { frame, bytes, .. }, Part::Simulating(_)) => {
            let fits = round.history.timeline.sim().layout().check_command(bytes.len()).is_ok();
            let seat = seat.as_mut().filter(|_| fits).ok_or(Dismissal::Misbehaved)?;
            seat.queue_command(frame, bytes, round.now()).map_err(|Rejected| Dismissal::Misbehaved)?;
        }
        _ => return Err(Dismissal::Misbehaved),
    }
    Ok(())
}

fn receive_packet<S: Simulate<'static>>(
    arrival: &Arrival,
    client: &mut RemoteClient,
    round: &Round<S>,
) -> Result<(), Rejected> {
    if arrival.payload.is_empty() {
        return Ok(());
    }
    let packet = postcard::from_bytes(&arrival.payload).map_err(|_| Rejected)?;
    if matches!(packet, ClientPacket::Leaving) {
        client.leave();
    }
    let Some(Admitted { role, seat, part, .. }) = client.admitted_mut() else { return Ok(()) };
    match (packet, part) {
        (ClientPacket::Play { round: theirs, progress, moves }, Part::Simulating(it))
            if theirs == round.terms.round =>
        {
            if arrival.is_newest {
                it.progress = Some(progress);
                it.cursor.iter_mut().for_each(|cursor| cursor.acknowledge(progress.rows, &round.rows));
            }
            if let Some(moves) = moves.filter(|_| round.stage == Stage::Running) {
                seat.as_mut().ok_or(Rejected)?.receive(&moves, round.history.timeline.sim().layout(), round.now())?;
            }
        }
        (ClientPacket::Watch { .. }, _) if *role != Role::Viewer => return Err(Rejected),
        (ClientPacket::Watch { round: theirs, ack, focus, done }, part) if theirs == round.terms.round => {
            if matches!(part, Part::Loading { .. }) {
                *part = Part::Viewing(Viewing::default());
            }
            if let Part::Viewing(viewing) = part {
                viewing.receive(&ack, focus, done)?;
            }
        }
        _ => {}
    }
    Ok(())
}
