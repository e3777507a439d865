//! Serde's traits for compound values: lists, maps, tuples and structs. Each part goes back through the [`Walker`].

use serde::ser::{self, Serialize};

use super::Walker;
use crate::codec::order::Order;
use crate::codec::sink::{Done, Group, Sink, Step};
use crate::codec::token::{Kind, Token};
use crate::codec::{Cause, FieldError, MAX_EMPTY_ITEMS};

/// A list, map, tuple or struct that is being walked.
pub(super) struct Compound<'r, 's, S: ?Sized> {
    walker: Walker<'r, 's, S>,
    count: usize,
    /// What a list or a map said that it holds.
    len: Option<usize>,
    group: Option<Group>,
}

impl<'r, 's, S: Sink + ?Sized> Walker<'r, 's, S> {
    #[inline]
    pub(super) fn parts(self) -> Compound<'r, 's, S> {
        Compound { walker: self, count: 0, len: None, group: None }
    }

    /// Starts a list or a map, with its length.
    pub(super) fn entries(
        mut self,
        kind: Kind,
        len: Option<usize>,
        order: Order,
    ) -> Result<Compound<'r, 's, S>, FieldError> {
        match len {
            Some(len) => self.token(kind, Token::Varint(len as u64))?,
            None => self.state.sink.on_error(Cause::UnknownLength.into())?,
        }
        let group = if order == Order::Fixed { None } else { self.state.sink.begin_group(order) };
        Ok(Compound { walker: self, count: 0, len, group })
    }
}

impl<S: Sink + ?Sized> Compound<'_, '_, S> {
    /// Counts an entry. Entries of no bytes are limited here as they are in `read`, which would refuse them later.
    #[inline]
    fn end_entry(&mut self) -> Done {
        let state = &mut *self.walker.state;
        self.count += 1;
        if let Some(group) = &mut self.group {
            state.sink.end_entry(group);
        }
        if !core::mem::replace(&mut state.wrote, true) {
            state.empty_items = state.empty_items.saturating_add(1);
            if state.empty_items > MAX_EMPTY_ITEMS {
                return state.sink.on_error(Cause::TooManyEmptyItems.into());
            }
        }
        Ok(())
    }

    pub(super) fn end_entries(mut self) -> Done {
        if let Some(group) = self.group.take() {
            self.walker.state.sink.end_group(group);
        }
        match self.len {
            Some(len) if len == self.count => Ok(()),
            Some(_) => self.walker.state.sink.on_error(Cause::UnknownLength.into()),
            // Only a hash gets this far. It takes the length last.
            None => self.walker.token(Kind::List, Token::Varint(self.count as u64)),
        }
    }
}

impl<S: Sink + ?Sized> ser::SerializeSeq for Compound<'_, '_, S> {
    type Ok = ();
    type Error = FieldError;

    #[inline]
    fn serialize_element<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.walker.state.wrote = false;
        self.walker.part(Step::Item(self.count), value)?;
        self.end_entry()
    }

    fn end(self) -> Done {
        self.end_entries()
    }
}

impl<S: Sink + ?Sized> ser::SerializeMap for Compound<'_, '_, S> {
    type Ok = ();
    type Error = FieldError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Done {
        self.walker.state.wrote = false;
        self.walker.part(Step::Key(self.count), key)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
        self.walker.part(Step::Value(self.count), value)?;
        self.end_entry()
    }

    fn end(self) -> Done {
        self.end_entries()
    }
}

macro_rules! by_position {
    ($($trait:ident::$method:ident => $step:ident;)*) => {$(
        impl<S: Sink + ?Sized> ser::$trait for Compound<'_, '_, S> {
            type Ok = ();
            type Error = FieldError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Done {
                self.count += 1;
                self.walker.part(Step::$step(self.count - 1), value)
            }

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

by_position! {
    SerializeTuple::serialize_element => Element;
    SerializeTupleStruct::serialize_field => Position;
    SerializeTupleVariant::serialize_field => Position;
}

macro_rules! by_name {
    ($($trait:ident)*) => {$(
        impl<S: Sink + ?Sized> ser::$trait for Compound<'_, '_, S> {
            type Ok = ();
            type Error = FieldError;

            #[inline]
            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Done {
                self.count += 1;
                self.walker.part(Step::Field(self.count - 1, name), value)
            }

            fn skip_field(&mut self, name: &'static str) -> Done {
                self.walker.fail(&Cause::Skipped.into(), Step::Field(self.count, name), self.walker.type_name)
            }

            fn end(self) -> Done {
                Ok(())
            }
        }
    )*};
}

by_name!(SerializeStruct SerializeStructVariant);
