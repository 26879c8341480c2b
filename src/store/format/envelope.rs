//! What surrounds every stored value, in every release: its kind's version, a role, postcard, and a checksum.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::error::{Error, Result};

const WHOLE: u8 = 0;
const PATCH: u8 = 1;

/// A kind of value that is stored.
///
/// Postcard writes fields by position, so what `freeze` gives must be made of types in this folder, and a released
/// one never changes. To change a kind, add a type, raise `VERSION`, and keep an arm in `thaw` for each earlier one.
pub(crate) trait Storable: Sized {
    /// The version that this release writes. The first is 1.
    const VERSION: u8;

    fn freeze(&self) -> impl Serialize;

    /// `version` is from 1 to `VERSION`.
    fn thaw(version: u8, payload: Payload<'_>) -> Result<Self, Unreadable>;
}

impl<T: Storable> Storable for Arc<T> {
    const VERSION: u8 = T::VERSION;

    fn freeze(&self) -> impl Serialize {
        T::freeze(self)
    }

    fn thaw(version: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        T::thaw(version, payload).map(Arc::new)
    }
}

/// Why stored bytes gave no value.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unreadable {
    /// The bytes are intact, and a later release wrote them.
    Newer,
    Damaged,
}

impl Unreadable {
    /// Tells the user about `what`, such as "series `sales`". `remedy` replaces the data, so only damage gets it.
    pub(crate) fn explain(self, what: &str, remedy: &str) -> Error {
        tracing::error!(what, cause = ?self, "stored data is unreadable");
        match self {
            Self::Newer => Error::conflict(
                "newer_release",
                format!("{what} was written by a newer release of lagcast, and is intact; upgrade this server"),
            ),
            Self::Damaged => Error::conflict("unreadable", format!("the stored copy of {what} is damaged; {remedy}")),
        }
    }
}

/// The postcard bytes of one frozen value.
#[derive(Clone, Copy)]
pub(crate) struct Payload<'a>(pub(super) &'a [u8]);

impl<'a> Payload<'a> {
    /// The value at the start, and what follows it.
    pub(crate) fn take<T: Deserialize<'a>>(self) -> Result<(T, Self), Unreadable> {
        postcard::take_from_bytes(self.0).map(|(value, rest)| (value, Self(rest))).map_err(|_| Unreadable::Damaged)
    }

    /// Bytes left over mean that they were written as another type.
    pub(crate) fn parse<T: Deserialize<'a>>(self) -> Result<T, Unreadable> {
        match self.take()? {
            (value, Self([])) => Ok(value),
            _ => Err(Unreadable::Damaged),
        }
    }
}

/// A value as the database holds it.
pub(crate) struct Encoded(pub(in crate::store) Vec<u8>);

impl Encoded {
    /// A value that stands alone.
    pub(crate) fn whole(value: &impl Storable) -> Result<Self> {
        Self::new(WHOLE, value)
    }

    /// A change to the revision before it.
    pub(crate) fn patch(value: &impl Storable) -> Result<Self> {
        Self::new(PATCH, value)
    }

    fn new<T: Storable>(role: u8, value: &T) -> Result<Self> {
        let mut bytes = postcard::to_extend(&value.freeze(), vec![T::VERSION, role]).map_err(Error::internal)?;
        bytes.extend(xxh3_64(&bytes).to_le_bytes());
        Ok(Self(bytes))
    }

    pub(crate) fn size(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn is_patch(&self) -> bool {
        self.0.get(1) == Some(&PATCH)
    }

    pub(crate) fn read<T: Storable>(&self) -> Result<T, Unreadable> {
        let (version, payload) = self.open(T::VERSION)?;
        T::thaw(version, payload)
    }

    /// The checksum is tested first, so that a damaged version is not taken for a newer one.
    pub(super) fn open(&self, latest: u8) -> Result<(u8, Payload<'_>), Unreadable> {
        let (signed, checksum) = self.0.split_last_chunk().ok_or(Unreadable::Damaged)?;
        match signed {
            _ if xxh3_64(signed) != u64::from_le_bytes(*checksum) => Err(Unreadable::Damaged),
            [] | [_] | [0, ..] => Err(Unreadable::Damaged),
            [version, WHOLE | PATCH, payload @ ..] if *version <= latest => Ok((*version, Payload(payload))),
            _ => Err(Unreadable::Newer),
        }
    }
}

#[cfg(test)]
impl Storable for String {
    const VERSION: u8 = 1;

    fn freeze(&self) -> impl Serialize {
        self
    }

    fn thaw(_: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
        payload.parse()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What a later release might make of a text.
    #[derive(Debug, PartialEq)]
    struct Counted(String, u32);

    impl Storable for Counted {
        const VERSION: u8 = 2;

        fn freeze(&self) -> impl Serialize {
            (&self.0, self.1)
        }

        fn thaw(version: u8, payload: Payload<'_>) -> Result<Self, Unreadable> {
            let (text, count) = if version == 1 { (payload.parse()?, 0) } else { payload.parse()? };
            Ok(Self(text, count))
        }
    }

    #[test]
    fn any_flipped_bit_or_lost_end_is_damage_and_never_a_newer_release() {
        let encoded = Encoded::whole(&"text".to_owned()).unwrap();
        assert_eq!(encoded.read(), Ok("text".to_owned()));
        for position in 0..encoded.size() {
            assert_eq!(Encoded(encoded.0[..position].to_vec()).read::<String>(), Err(Unreadable::Damaged));
            for bit in 0..8 {
                let mut damaged = Encoded(encoded.0.clone());
                damaged.0[position] ^= 1 << bit;
                assert_eq!(damaged.read::<String>(), Err(Unreadable::Damaged));
            }
        }
    }

    #[test]
    fn an_earlier_version_is_migrated_and_a_later_one_asks_for_an_upgrade() {
        let earlier = Encoded::whole(&"text".to_owned()).unwrap();
        assert_eq!(earlier.read(), Ok(Counted("text".to_owned(), 0)));

        let later = Encoded::whole(&Counted("text".to_owned(), 3)).unwrap();
        let error = later.read::<String>().unwrap_err().explain("series `s`", "upload it again");
        assert_eq!(error.code, "newer_release");
        assert!(error.detail.contains("upgrade") && !error.detail.contains("upload"), "{error}");
    }
}
