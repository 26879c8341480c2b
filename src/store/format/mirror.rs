//! Declares a frozen type together with its conversions, for as long as a live type has the same fields.
//!
//! When the live type changes, the conversions stop compiling. The frozen type then stays as it is, and gets
//! conversions written by hand.

use std::sync::Arc;

use serde::{Serialize, Serializer};

/// The frozen form of `Live`.
pub(super) trait Mirror<Live> {
    fn of(live: &Live) -> Self;
    fn live(self) -> Live;
}

macro_rules! frozen {
    ($(#[$meta:meta])* struct $name:ident = $live:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        $(#[$meta])*
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(in crate::store::format) struct $name {
            $(pub(in crate::store::format) $field: $type),+
        }

        impl Mirror<$live> for $name {
            fn of(live: &$live) -> Self {
                Self { $($field: Mirror::of(&live.$field)),+ }
            }

            fn live(self) -> $live {
                $live { $($field: self.$field.live()),+ }
            }
        }
    };
    (enum $name:ident = $live:ident {
        $($variant:ident $(($item:ident: $held:ty))? $({ $($field:ident: $type:ty),+ })?),+ $(,)?
    }) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        pub(in crate::store::format) enum $name {
            $($variant $(($held))? $({ $($field: $type),+ })?),+
        }

        impl Mirror<$live> for $name {
            fn of(live: &$live) -> Self {
                match live {
                    $($live::$variant $(($item))? $({ $($field),+ })? => {
                        Self::$variant $((Mirror::of($item)))? $({ $($field: Mirror::of($field)),+ })?
                    })+
                }
            }

            fn live(self) -> $live {
                match self {
                    $(Self::$variant $(($item))? $({ $($field),+ })? => {
                        $live::$variant $(($item.live()))? $({ $($field: $field.live()),+ })?
                    })+
                }
            }
        }
    };
}
pub(super) use frozen;

macro_rules! own_mirror {
    ($($type:ty),+) => {
        $(impl Mirror<Self> for $type {
            fn of(live: &Self) -> Self {
                live.clone()
            }

            fn live(self) -> Self {
                self
            }
        })+
    };
}
own_mirror!(bool, u8, usize, u64, i64, f32, f64, String);

impl Mirror<Arc<str>> for String {
    fn of(live: &Arc<str>) -> Self {
        live.to_string()
    }

    fn live(self) -> Arc<str> {
        self.into()
    }
}

impl<Live, Frozen: Mirror<Live>> Mirror<Option<Live>> for Option<Frozen> {
    fn of(live: &Option<Live>) -> Self {
        live.as_ref().map(Frozen::of)
    }

    fn live(self) -> Option<Live> {
        self.map(Frozen::live)
    }
}

impl<Live, Frozen: Mirror<Live>> Mirror<Vec<Live>> for Vec<Frozen> {
    fn of(live: &Vec<Live>) -> Self {
        live.iter().map(Frozen::of).collect()
    }

    fn live(self) -> Vec<Live> {
        self.into_iter().map(Frozen::live).collect()
    }
}

impl<Live, Frozen: Mirror<Live>, const N: usize> Mirror<[Live; N]> for [Frozen; N] {
    fn of(live: &[Live; N]) -> Self {
        live.each_ref().map(Frozen::of)
    }

    fn live(self) -> [Live; N] {
        self.map(Frozen::live)
    }
}

/// Written as a `Vec` of the frozen items, one at a time, so that a large model is never held twice.
pub(super) struct OneByOne<'a, Live, Frozen>(pub(super) &'a [Live], pub(super) fn(&Live) -> Frozen);

impl<Live, Frozen: Serialize> Serialize for OneByOne<'_, Live, Frozen> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.0.iter().map(self.1))
    }
}
