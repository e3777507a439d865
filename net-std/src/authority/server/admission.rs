//! Who gets a seat or a place to watch.

use std::collections::BTreeMap;

use super::remote::RemoteClient;
use crate::authority::protocol::{Join, Place, Role, Ticket};
use crate::input::Seats;
use crate::{Dismissal, PeerId};

pub(super) type Clients = BTreeMap<PeerId, RemoteClient>;

/// The seat for the client `id`, if it asks for one, in a match with `seats` and room for `watchers`.
pub(super) fn find_place(
    clients: &mut Clients,
    id: PeerId,
    join: Join,
    seats: usize,
    watchers: usize,
) -> Result<Option<Place>, Dismissal> {
    if join.role != Role::Player {
        let watching = clients.values().filter_map(RemoteClient::admitted).filter(|it| it.role != Role::Player).count();
        return if watching < watchers { Ok(None) } else { Err(Dismissal::Full) };
    }
    let fits = |place: &Place| usize::from(place.seat) < seats;
    let is_claimed = |place: &Place| [join.ticket, Some(join.new_ticket)].contains(&Some(place.ticket)) && fits(place);
    if let Some((place, holder)) = clients.values_mut().find_map(|it| Some((it.place().filter(is_claimed)?, it))) {
        if holder.id != id {
            holder.dismiss(Dismissal::Superseded);
        }
        return Ok(Some(place));
    }
    let held = clients.get(&id).and_then(RemoteClient::place).filter(|place| join.seat.is_none() && fits(place));
    held.map_or_else(|| free_place(clients, id, join.seat, seats, join.new_ticket), Ok).map(Some)
}

/// The seat wished for, or with no wish the lowest, if nobody but the client `id` holds it.
pub(super) fn free_place(
    clients: &Clients,
    id: PeerId,
    wish: Option<u8>,
    seats: usize,
    ticket: Ticket,
) -> Result<Place, Dismissal> {
    let others = clients.values().filter(|client| client.id != id);
    let held: Seats = others.filter_map(|client| Some(usize::from(client.place()?.seat))).collect();
    let mut free = (0..seats as u8).filter(|&seat| !held.has(seat.into()));
    let seat = free.find(|&seat| wish.is_none_or(|wish| wish == seat)).ok_or(Dismissal::Full)?;
    Ok(Place { seat, ticket })
}
