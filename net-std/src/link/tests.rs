use tickback::Rng;

use super::*;

const MS: Duration = Duration::from_millis(1);

fn link(nonce: u8) -> Link {
    Link::new(Key::from_phrase("test"), [nonce; 8], 1 << 20)
}

fn shake(caller: &mut Link, called: &mut Link) -> bool {
    called.receive(&caller.hello()).unwrap();
    caller.receive(&called.hello()).unwrap();
    called.receive(&caller.datagram(&[]).unwrap()).unwrap().restarted
}

fn pair(nonces: [u8; 2]) -> [Link; 2] {
    let [mut a, mut b] = nonces.map(link);
    shake(&mut a, &mut b);
    [a, b]
}

#[test]
fn datagram_is_taken_once_and_only_on_its_own_link_in_its_own_direction() {
    let [mut a, mut b] = pair([1, 2]);
    let [first, second] = [b"one", b"two"].map(|payload| a.datagram(payload).unwrap());
    assert_eq!(a.receive(&first), Err(Rejected));
    assert_eq!(pair([3, 4])[1].receive(&first), Err(Rejected));
    assert_eq!(b.receive(&second), Ok(Arrival { payload: b"two", newest: true, restarted: false }));
    assert_eq!(b.lost(), 1);
    assert_eq!(b.receive(&first), Ok(Arrival { payload: b"one", newest: false, restarted: false }));
    assert_eq!((b.receive(&first), b.receive(&second), b.lost()), (Err(Rejected), Err(Rejected), 0));
}

#[test]
fn hello_under_another_key_or_reflected_opens_nothing() {
    let mut a = link(1);
    let hello = a.hello();
    assert_eq!(Link::new(Key::default(), [2; 8], 0).receive(&hello), Err(Rejected));
    assert_eq!(a.receive(&hello), Err(Rejected));
}

#[test]
fn restarted_program_takes_over_a_silent_link_and_the_old_one_stays_void() {
    let [mut old, mut b] = pair([1, 2]);
    b.pass_time(TAKEOVER_SILENCE);
    assert!(shake(&mut link(3), &mut b));
    b.pass_time(TAKEOVER_SILENCE);
    assert_eq!(b.receive(&old.hello()), Err(Rejected));
    assert_eq!(b.receive(&old.datagram(&[]).unwrap()), Err(Rejected));
}

#[test]
fn round_trip_leaves_out_the_time_that_the_answer_waited() {
    let [mut a, mut b] = pair([1, 2]);
    let pass = |a: &mut Link, b: &mut Link, ms| [a, b].into_iter().for_each(|link| link.pass_time(MS * ms));
    let out = a.datagram(&[]).unwrap();
    pass(&mut a, &mut b, 30);
    b.receive(&out).unwrap();
    pass(&mut a, &mut b, 40);
    let back = b.datagram(&[]).unwrap();
    pass(&mut a, &mut b, 50);
    a.receive(&back).unwrap();
    assert_eq!(a.round_trip(), MS * 80);
}

#[test]
fn messages_of_any_size_arrive_whole_and_in_order_through_heavy_loss() {
    let ([mut a, mut b], mut rng) = (pair([1, 2]), Rng::new(1));
    b.channel.queues.incoming = 300_000;
    let sizes = [0, 1, 1020, 300_000, 300_001, 5, 1024];
    let messages = sizes.map(|len| (0..len).map(|_| rng.next_u32() as u8).collect::<Vec<_>>());
    assert!(messages.iter().all(|message| a.queue(message)) && !a.queue(&[0; 500_000]));
    let mut arrived = Vec::new();
    for _ in 0..2000 {
        let payload = vec![7; rng.below(MAX_PAYLOAD_BYTES as u32 + 1) as usize];
        let mut burst: Vec<_> = a.datagram(&payload).into_iter().chain(std::iter::from_fn(|| a.overflow())).collect();
        assert!(burst.iter().all(|datagram| datagram.len() <= MAX_DATAGRAM_BYTES));
        burst.reverse();
        for datagram in burst.iter().filter(|_| rng.below(10) >= 3) {
            b.receive(datagram).unwrap();
            arrived.extend(std::iter::from_fn(|| b.poll_message()));
        }
        let answer = b.datagram(&[]).unwrap();
        if rng.below(10) >= 3 {
            a.receive(&answer).unwrap();
        }
        [&mut a, &mut b].into_iter().for_each(|link| link.pass_time(MS * 20));
    }
    assert!(a.is_flushed() && arrived.iter().eq(messages.iter().filter(|message| message.len() <= 300_000)));
}
