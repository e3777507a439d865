//! Seeded matches in which everything goes wrong at random, and then stops going wrong.

use tickback::{Rng, Simulation};
use tickback_net::*;

use crate::rig::*;
use crate::tally::*;

const SEATS: usize = 5;
const CHAOS_SECONDS: u32 = 40;
/// With this seed, a player's clock falls behind the frame that the server has reached.
const CLOCK_LEFT_BEHIND: u64 = 388;

fn sim(miscount_on: Option<u32>) -> TallySim {
    Simulation::new(Quirks { tuning: 0, miscount_on }, Stage { ballast: 3000, ..Stage::of(SEATS) }, 1).unwrap()
}

fn any_link(rng: &mut Rng) -> LinkConditions {
    let link = link(rng.below(400), rng.below(60), f64::from(rng.below(30)) / 100.0);
    link.burst(f64::from(1 + rng.below(4))).duplication(0.05).reordering(0.05).corruption(0.02)
}

fn add_any(rig: &mut Rig, rng: &mut Rng, settings: ClientSettings) {
    let fault = (rng.below(3) == 0).then(|| rig.server.frame() + rng.below(600));
    let role = if rng.below(5) == 0 { Role::Spectator } else { Role::Player };
    let settings = settings.role(role).input_delay(rng.below(4)).window(4 + rng.below(60)).timeout(60 * SECOND);
    rig.join(sim(fault), settings.send_rate(10 + rng.below(80)));
}

fn upset(rig: &mut Rig, rng: &mut Rng) {
    let index = rng.below(rig.machines.len() as u32) as usize;
    let (is_on, has_room, machine) = (rng.below(3) == 0, rig.machines.len() < 10, &mut rig.machines[index]);
    match rng.below(12) {
        0 => machine.is_stalled = is_on,
        1 => machine.socket.is_mute.set(is_on),
        2 => machine.socket.is_deaf.set(is_on),
        3 => machine.socket.set_link(any_link(rng)),
        4 => rig.socket.set_link(any_link(rng)),
        5 => rig.is_stalled = is_on && rng.below(2) == 0,
        6 => machine.client.set_input_delay(rng.below(17)).unwrap(),
        7 if is_on => machine.client.leave(),
        8 if is_on => {
            let (ticket, socket) = (machine.client.ticket(), rig.machines.remove(index).socket);
            match ticket.filter(|_| rng.below(2) == 0) {
                Some(ticket) => add_any(rig, rng, ClientSettings::new().ticket(ticket)),
                None => {
                    _ = rig.join_through(
                        Box::new(socket.clone()),
                        socket,
                        sim(None),
                        ClientSettings::new().timeout(60 * SECOND),
                    )
                }
            }
        }
        9 if has_room => add_any(rig, rng, ClientSettings::new()),
        _ => machine.client.seat().into_iter().for_each(|seat| _ = machine.client.send_command(seat, &(index as u16))),
    }
}

#[test]
fn whoever_is_left_after_random_trouble_plays_on_time_and_ends_in_agreement() {
    for seed in [CLOCK_LEFT_BEHIND].into_iter().chain(0..effort(8, 500)) {
        let (mut rng, end) = (Rng::new(seed), 60 * (CHAOS_SECONDS + 30));
        let settings =
            ServerSettings::new().wait_for(2).hold(60 * SECOND).end_at(end).check_interval(1 + rng.below(30));
        let mut rig = Rig::new(sim(None), press, link(100, 20, 0.05), settings, seed);
        (0..3).for_each(|_| _ = rig.join(sim(None), ClientSettings::new().timeout(60 * SECOND)));
        for _ in 0..CHAOS_SECONDS * 5 {
            upset(&mut rig, &mut rng);
            rig.run_for(200 * MS);
        }
        rig.is_stalled = false;
        rig.socket.set_link(link(100, 10, 0.02));
        for machine in &mut rig.machines {
            machine.is_stalled = false;
            [&machine.socket.is_mute, &machine.socket.is_deaf].into_iter().for_each(|flag| flag.set(false));
            machine.socket.set_link(link(100, 10, 0.02));
        }
        rig.run_for(15 * SECOND);
        let is_out = |status| matches!(status, Status::Left | Status::Dismissed { reason: Dismissal::Full });
        rig.machines.retain(|machine| !is_out(machine.client.status()));
        let late = |rig: &Rig| {
            (0..rig.machines.len())
                .map(|index| rig.stats(index).map_or(0, |stats| stats.late_inputs))
                .collect::<Vec<_>>()
        };
        let before = late(&rig);
        rig.run_for(5 * SECOND);
        for (index, (machine, late)) in rig.machines.iter().zip(late(&rig)).enumerate() {
            let is_seated = rig.stats(index).is_some_and(|stats| stats.playing == machine.client.seat().is_some());
            let is_close = rig.server.frame().abs_diff(machine.client.confirmed()) < 60;
            let is_well =
                machine.client.status() == Status::Playing && is_seated && is_close && late - before[index] < 20;
            assert!(is_well, "machine {index}, {:?}, {}", rig.stats(index), rig.describe());
        }
        rig.finish_in_agreement();
    }
}
