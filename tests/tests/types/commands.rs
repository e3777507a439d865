//! A command is applied, or refused when it is sent.

use serde::{Deserialize, Serialize};
use tickback::*;
use tickback_net::*;

use crate::rig::*;

#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "type")]
enum Tagged {
    Buy { item: u8 },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Target {
    Seat(u8),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Say(String),
    Attack {
        target: Target,
    },
    Buy {
        #[serde(skip_serializing_if = "Option::is_none")]
        count: Option<u8>,
    },
}

fn start<C: Data>() -> Simulation<'static, Holder<(), (), (), C>> {
    Simulation::new((), (), 0).unwrap()
}

#[test]
fn a_command_with_an_internal_tag_is_refused_with_the_cause_wherever_it_is_given() {
    let command = Tagged::Buy { item: 3 };
    let network = MemoryNetwork::new();
    let mut client = Client::new(start(), network.join(), PeerId(1), ClientSettings::new()).unwrap();
    for error in [
        sim_error(peers(start)[0].send_command(0, &command).unwrap_err()),
        sim_error(client.send_command(0, &command).unwrap_err()),
        sim_error(peers(start::<Tagged>)[0].send_command_bytes(0, &encode_setup(&command).unwrap()).unwrap_err()),
        InputRow::new(start::<Tagged>().layout()).set_command(0, &command).unwrap_err(),
    ] {
        assert_names(&error, "command", "(Tagged) cannot be read back");
    }
}

#[test]
fn only_the_commands_at_fault_are_refused_and_the_others_are_applied() {
    let mut peers = peers(start);
    let mut refusal = |order| sim_error(peers[0].send_command(0, &order).unwrap_err());
    assert_names(&refusal(Order::Attack { target: Target::Seat(1) }), "command.target", "untagged");
    assert_names(&refusal(Order::Buy { count: None }), "command.count", "skip_serializing_if");
    assert!(matches!(refusal(Order::Say("a".repeat(500))), SimError::CommandTooLarge { limit: 32, .. }));
    peers[0].send_command(0, &Order::Say("hello".into())).unwrap();
    assert_eq!(play(&mut peers), [Status::Finished; 2]);
    assert!(peers.iter().all(|peer| peer.sim().game().command == Some(Order::Say("hello".into()))));
}
