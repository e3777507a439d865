//! Online.
