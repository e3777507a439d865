//! Whole ticks of the example game `skirmish`, against Box2D's bare step for the same discs.

use serde::Serialize;
use tickback::{InputRow, Simulation};
use tickback_games::skirmish::{Order, Rules, Skirmish, Squad, Tuning};

use crate::engines::Discs;
use crate::measure::{Clock, median, percentile};

pub const NAME: &str = "skirmish";
/// By then the armies have met, and the ranks behind have closed up.
const WARM_UP_TICKS: usize = 240;
/// How many orders are timed, and how many ticks apart. A flow field is finished within half of those.
const ORDERS: u16 = 15;
const ORDER_TICKS: usize = 80;

/// Medians, in microseconds unless they are ratios.
#[derive(Serialize)]
struct Figures {
    scene: &'static str,
    tick_us: f64,
    box2d_step_us: f64,
    ratio: f64,
    ratio_at_99: f64,
    /// At the end of the timed ticks.
    survivors: u32,
    /// How far Box2D's discs were from Tickback's then, on average.
    box2d_error_m: f32,
    tick_x10_us: f64,
    x10_ratio: f64,
    marching_tick_us: f64,
    /// The tick that takes a new order, and the slowest from there to the next order, over a marching tick.
    order_ratio: f64,
    slowest_after_order_ratio: f64,
}

struct Match(Simulation<'static, Skirmish>);

impl Match {
    fn new(units: u32, pitched: bool) -> Self {
        let rules = Rules { units, pitched, side: Some(512), ..Rules::new(2) };
        let mut started = Self(Simulation::new(Tuning::default(), rules, 1).expect("the rules are valid"));
        for seat in 0..2 {
            let game = started.0.game();
            started.tick(Some((seat, game.charge(seat, game.map.keep(1 - seat as u8)))));
        }
        started
    }

    fn tick(&mut self, order: Option<(usize, Order)>) {
        let mut row = InputRow::from_seats(self.0.layout(), &[Some([0_u8; 0]); 2]).expect("there are two seats");
        if let Some((seat, order)) = order {
            row.set_command(seat, &order).expect("an order is one command");
        }
        self.0.advance(row.inputs(), &mut |_, _| ()).expect("the tick succeeds");
    }
}

fn ratio(ours: &[f64], theirs: &[f64]) -> f64 {
    median(&ours.iter().zip(theirs).map(|(ours, theirs)| ours / theirs).collect::<Vec<_>>())
}

/// Sends 500 of a marching army to a new goal on the far side of the map, again and again.
fn time_orders(clock: &Clock) -> [f64; 3] {
    let (mut march, mut all, mut first, mut slowest) = (Match::new(2000, false), vec![], vec![], vec![]);
    for number in 0..ORDERS {
        let map = march.0.game().map;
        // No goal is so near the last that its field would do.
        let to = map.cell_at(map.before_keep(1, 8, (i32::from(number) + 6) * if number % 2 == 0 { 2 } else { -2 }));
        let mut order = Some((0, Order::Attack { squad: Squad::of(0..500), to }));
        let times: Vec<f64> = (0..ORDER_TICKS).map(|_| clock.time(|| march.tick(order.take()))).collect();
        first.push(times[0]);
        slowest.push(percentile(&times, 100));
        all.extend_from_slice(&times[ORDER_TICKS / 2..]);
    }
    [median(&all), median(&first) / median(&all), median(&slowest) / median(&all)]
}

/// Prints the figures, and returns whether Box2D's discs kept to Tickback's.
pub fn run(repeats: usize, json: bool) -> bool {
    let (mut small, mut large, mut discs) = (Match::new(2000, true), Match::new(20_000, true), Discs::new());
    let (clock, mut times) = (Clock::calibrate(), [const { Vec::new() }; 3]);
    for _ in 0..WARM_UP_TICKS + repeats {
        times[0].push(clock.time(|| small.tick(None)));
        discs.follow(small.0.world());
        times[1].push(clock.time(|| discs.step()));
    }
    // On its own, since it would leave the others no cache.
    times[2].extend((0..WARM_UP_TICKS + repeats).map(|_| clock.time(|| large.tick(None))));
    let [ours, theirs, tenfold] = times.each_ref().map(|times| &times[WARM_UP_TICKS..]);
    let [marching_tick_us, order_ratio, slowest_after_order_ratio] = time_orders(&clock);
    let figures = Figures {
        scene: NAME,
        tick_us: median(ours),
        box2d_step_us: median(theirs),
        ratio: ratio(ours, theirs),
        ratio_at_99: percentile(ours, 99) / percentile(theirs, 99),
        survivors: small.0.game().population(),
        box2d_error_m: discs.error(small.0.world()),
        tick_x10_us: median(tenfold),
        x10_ratio: median(tenfold) / median(ours),
        marching_tick_us,
        order_ratio,
        slowest_after_order_ratio,
    };
    if json {
        println!("{}", serde_json::to_string(&figures).expect("numbers serialise"));
    } else {
        let Figures { tick_us, box2d_step_us, ratio, ratio_at_99, survivors, tick_x10_us, x10_ratio, .. } = figures;
        println!("\n{NAME}, 2,000 fighting units, of whom {survivors} were left");
        println!(
            "  a tick: {tick_us:.0} us, {ratio:.2}x Box2D's step of {box2d_step_us:.0} us; {ratio_at_99:.2}x at 99%"
        );
        println!("  a tick of 20,000: {tick_x10_us:.0} us, {x10_ratio:.1}x that of 2,000");
        println!("  a new order's tick: {order_ratio:.2}x a marching tick of {marching_tick_us:.0} us");
        println!("  the slowest tick after it: {slowest_after_order_ratio:.2}x");
    }
    figures.box2d_error_m < 0.05
}
