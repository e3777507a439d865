//! All the rooms, and which of them a hello is for.

use std::collections::{BTreeMap, HashMap};

use tickback_rooms_protocol::{
    Build, Hello, Intent, MAX_DESCRIPTION_BYTES, MAX_NAME_BYTES, MAX_SEATS, Refusal, RoomCode, VERSION, decode,
};

use super::keys::{Key, Random};
use super::limits::Resource;
use super::room::{Arrival, Context, Room};

pub(super) fn parse_hello(bytes: &[u8]) -> Result<Hello, Refusal> {
    if bytes.first().is_some_and(|&version| version != VERSION) {
        return Err(Refusal::OtherVersion(VERSION));
    }
    let hello: Hello = decode(bytes).ok_or(Refusal::BadRequest)?;
    let names_fit = [&hello.name, &hello.build.game, &hello.build.version].iter().all(|it| it.len() <= MAX_NAME_BYTES);
    let intent_fits = match &hello.intent {
        Intent::Host { seats, description } => {
            (1..=MAX_SEATS).contains(seats) && description.len() <= MAX_DESCRIPTION_BYTES
        }
        Intent::QuickMatch(seats) => (1..=MAX_SEATS).contains(seats),
        Intent::Join(_) | Intent::Watch(_) | Intent::Resume(_) => true,
    };
    if names_fit && intent_fits { Ok(hello) } else { Err(Refusal::BadRequest) }
}

pub(super) struct Rooms {
    by_code: BTreeMap<RoomCode, Room>,
    /// The quick-match rooms that have not started, oldest first, by build and number of seats.
    waiting: HashMap<(Build, u8), Vec<RoomCode>>,
    /// Where each hello that named no code led. If its welcome was lost, it comes again.
    placed: HashMap<[u8; 16], (Intent, RoomCode)>,
    random: Random,
}

impl Rooms {
    pub(super) fn new(random: Random) -> Self {
        Self { by_code: BTreeMap::new(), waiting: HashMap::new(), placed: HashMap::new(), random }
    }

    pub(super) fn get(&mut self, code: RoomCode) -> &mut Room {
        self.by_code.get_mut(&code).expect("a room outlives the connections in it")
    }

    pub(super) fn admit(&mut self, arrival: &Arrival, context: &mut Context) -> Result<(), Refusal> {
        let Hello { intent, ticket, build, .. } = &arrival.hello;
        let known = match intent {
            Intent::Join(code) | Intent::Watch(code) | Intent::Resume(code) => Some(*code),
            _ => self.placed.get(ticket).filter(|(earlier, _)| earlier == intent).map(|&(_, code)| code),
        };
        if let Some(room) = known.and_then(|code| self.by_code.get_mut(&code)).filter(|it| it.build() == build)
            && let Some(id) = room.holder_of(ticket)
        {
            room.resume(id, arrival, context);
            return Ok(());
        }
        let code = match intent {
            Intent::Host { seats, description } => self.open(*seats, description, arrival, context)?,
            Intent::QuickMatch(seats) => self.quick_match(*seats, arrival, context)?,
            Intent::Join(code) | Intent::Watch(code) | Intent::Resume(code) => {
                return self.enter(*code, arrival, context);
            }
        };
        self.placed.insert(*ticket, (intent.clone(), code));
        Ok(())
    }

    fn enter(&mut self, code: RoomCode, arrival: &Arrival, context: &mut Context) -> Result<(), Refusal> {
        // A right code is refused too, or the limit would not slow a search.
        if !arrival.account.may_try_a_code(context.now) {
            return Err(Refusal::TooManyWrongCodes);
        }
        let is_resuming = matches!(arrival.hello.intent, Intent::Resume(_));
        let Some(room) = self.by_code.get_mut(&code).filter(|it| is_resuming || !it.is_deserted()) else {
            arrival.account.charge_wrong_code(context.now);
            return Err(Refusal::NoSuchRoom);
        };
        match arrival.hello.intent {
            Intent::Resume(_) => Err(Refusal::PlaceLost),
            _ if *room.build() != arrival.hello.build => Err(Refusal::OtherBuild(room.build().clone())),
            Intent::Watch(_) => room.watch(arrival, context),
            _ => room.join(arrival, context),
        }
    }

    fn open(
        &mut self,
        seats: u8,
        description: &str,
        arrival: &Arrival,
        context: &mut Context,
    ) -> Result<RoomCode, Refusal> {
        let lease = arrival.account.acquire(Resource::Room)?;
        let mut codes = std::iter::repeat_with(|| RoomCode::from_bytes(self.random.bytes())).take(64);
        let code = codes.find(|it| !self.by_code.contains_key(it)).ok_or(Refusal::ServiceFull)?;
        let key = Key::new(self.random.bytes());
        let mut room = Room::new(code, arrival.hello.build.clone(), seats, description.into(), key, lease);
        room.join(arrival, context)?;
        self.by_code.insert(code, room);
        Ok(code)
    }

    fn quick_match(&mut self, seats: u8, arrival: &Arrival, context: &mut Context) -> Result<RoomCode, Refusal> {
        let queue = (arrival.hello.build.clone(), seats);
        for &code in self.waiting.get(&queue).into_iter().flatten() {
            let room = self.by_code.get_mut(&code).expect("a deleted room stops waiting");
            if !room.is_started() && room.holder_of(&arrival.hello.ticket).is_none() {
                match room.join(arrival, context) {
                    Err(Refusal::Full) => {}
                    result => return result.map(|()| code),
                }
            }
        }
        let code = self.open(seats, "", arrival, context)?;
        self.waiting.entry(queue).or_default().push(code);
        Ok(code)
    }

    pub(super) fn delete_if_empty(&mut self, code: RoomCode) {
        if self.get(code).is_empty() {
            tracing::debug!(room = %code, "deleted");
            let room = self.by_code.remove(&code).expect("it was just found");
            if let Some(codes) = self.waiting.get_mut(&(room.build().clone(), room.seats())) {
                codes.retain(|&it| it != code);
            }
        }
    }

    pub(super) fn expire(&mut self, context: &mut Context) {
        self.by_code.values_mut().for_each(|room| room.expire(context));
        let empty: Vec<_> = self.by_code.iter().filter(|(_, room)| room.is_empty()).map(|(&code, _)| code).collect();
        empty.into_iter().for_each(|code| self.delete_if_empty(code));
        self.waiting.retain(|_, codes| {
            codes.retain(|code| !self.by_code[code].is_started());
            !codes.is_empty()
        });
        self.placed.retain(|ticket, (_, code)| self.by_code.get(code).is_some_and(|it| it.holder_of(ticket).is_some()));
    }
}
