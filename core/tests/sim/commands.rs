use serde::{Deserialize, Serialize};
use tickback::*;

/// Writes down every command with its frame and seat, and emits an event for each.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Shop(Vec<(u32, usize, u16)>);

impl Game for Shop {
    const NAME: &'static str = "shop";
    const COMMAND_BYTES: usize = 4;
    type Assets = ();
    type Setup = ();
    type Input = [u8; 1];
    type Command = u16;
    type Event = u16;

    fn seats((): &()) -> usize {
        3
    }

    fn capacity((): &()) -> Capacity {
        Capacity::bodies(1)
    }

    fn start((): &(), _: &mut Start<Self>) -> Result<Self, Error> {
        Ok(Self::default())
    }

    fn tick(&mut self, tick: &mut Tick<Self>) {
        for (seat, item) in tick.commands() {
            self.0.push((tick.frame(), seat, item));
            tick.emit(item.into(), item);
        }
    }
}

fn shop() -> Simulation<'static, Shop> {
    Simulation::new((), (), 0).unwrap()
}

fn row(commands: &[(usize, u16)]) -> InputRow {
    let mut row = InputRow::from_seats(shop().layout(), &[Some([7]), None, Some([9])]).unwrap();
    commands.iter().for_each(|(seat, item)| row.set_command(*seat, item).unwrap());
    row
}

#[test]
fn commands_reach_the_game_in_seat_order_and_only_from_taken_seats() {
    let mut test = SyncTest::<Shop>::new((), (), 0, 4).unwrap();
    for commands in [&[][..], &[(2, u16::MAX), (1, 5), (0, 0)], &[]] {
        test.advance(row(commands).inputs()).unwrap();
    }
    assert_eq!(test.sim().game().0, [(1, 0, 0), (1, 2, u16::MAX)]);
}

#[test]
fn command_that_does_not_fit_is_refused_and_one_that_does_not_decode_is_ignored() {
    let mut row = row(&[(0, 3)]);
    assert!(matches!(row.set_command(0, &u64::MAX), Err(SimError::CommandTooLarge { limit: 4, .. })));
    assert!(matches!(row.set_command(0, &[[u64::MAX; 8]; 8]), Err(SimError::CommandTooLarge { limit: 4, .. })));
    row.set_command_bytes(2, Some(&[0xff; 4])).unwrap();
    assert_eq!([0, 2].map(|seat| row.inputs().command::<u16>(seat)), [Some(3), None]);
}

#[test]
fn replaced_timeline_cancels_its_predicted_events_and_keeps_its_confirmed_ones() {
    let mut timeline = Timeline::new(shop(), TimelineSettings::new()).unwrap();
    let news = |timeline: &mut Timeline<'static, Simulation<'static, Shop>>| {
        std::iter::from_fn(|| timeline.poll_event()).map(|news| (news.event, news.status)).collect::<Vec<_>>()
    };
    [1, 2].into_iter().for_each(|item| timeline.advance(row(&[(0, item)]).inputs()).unwrap());
    assert_eq!(news(&mut timeline).len(), 2);
    timeline.confirm(1).unwrap();
    assert!(timeline.replace(b"rubbish").is_err() && timeline.frame() == 2);

    timeline.replace(&shop().to_bytes().unwrap()).unwrap();
    assert_eq!((timeline.frame(), timeline.confirmed(), timeline.checksum(0)), (0, 0, Some(shop().checksum())));
    timeline.advance(row(&[(0, 2)]).inputs()).unwrap();
    use EventStatus::*;
    assert_eq!(news(&mut timeline), [(1, Confirmed), (2, Cancelled), (2, Predicted)]);
}
