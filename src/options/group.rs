//! One struct for each group of options.

use super::given::Options;
use super::value::OptionShape;
use crate::error::Result;

/// A struct with a field for each of some options.
pub trait OptionGroup: Sized {
    /// Moves these options out of those that were given, and checks them.
    fn take(options: &mut Options) -> Result<Self>;

    /// Refuses a value that is outside its option's range.
    fn check(&self) -> Result<()>;

    /// Whether none of its options is set.
    fn is_empty(&self) -> bool;

    /// Its own options, and then those of the groups that it holds. Of two with one name, the first takes it.
    fn specs() -> Vec<OptionSpec>;
}

/// One option, as the spec and the command line describe it.
#[derive(Debug, Clone, Copy)]
pub struct OptionSpec {
    /// The struct that declares it.
    pub group: &'static str,
    /// A nested option is `trainer.epochs`.
    pub name: &'static str,
    /// What it looks like.
    pub shape: OptionShape,
    /// The start of its range.
    pub least: Option<f64>,
    /// The comment on its field.
    pub help: &'static str,
}

impl Options {
    /// Reads them as one group, and refuses any that it does not have.
    pub fn into_group<G: OptionGroup>(mut self) -> Result<G> {
        let group = G::take(&mut self)?;
        self.finish().map(|()| group)
    }
}

/// For what takes no options.
impl OptionGroup for () {
    fn take(_: &mut Options) -> Result<Self> {
        Ok(())
    }

    fn check(&self) -> Result<()> {
        Ok(())
    }

    fn is_empty(&self) -> bool {
        true
    }

    fn specs() -> Vec<OptionSpec> {
        Vec::new()
    }
}

macro_rules! option_group {
    (@name $prefix:literal r#for) => { concat!($prefix, "for") };
    (@name $prefix:literal $field:ident) => { concat!($prefix, stringify!($field)) };
    ($(#[$meta:meta])* $visibility:vis struct $group:ident { $($fields:tt)* } $(with { $($held:tt)* })?) => {
        $crate::options::option_group! {
            $(#[$meta])* $visibility struct $group in "" { $($fields)* } $(with { $($held)* })?
        }
    };
    (
        $(#[$meta:meta])* $visibility:vis struct $group:ident in $prefix:literal {
            $($(#[doc = $help:literal])+ $field:ident: $value:ty $(where $range:expr)?),* $(,)?
        } $(with {
            $($held:ident: $held_group:ty),+ $(,)?
        })?
    ) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Default)]
        $visibility struct $group {
            $($(#[doc = $help])+ $visibility $field: Option<$value>,)*
            $($(#[doc = concat!("See `", stringify!($held_group), "`.")] $visibility $held: $held_group,)+)?
        }

        impl $crate::options::OptionGroup for $group {
            fn take(options: &mut $crate::options::Options) -> $crate::error::Result<Self> {
                let group = Self {
                    $($field: options.take($crate::options::option_group!(@name $prefix $field))?,)*
                    $($($held: $crate::options::OptionGroup::take(options)?,)+)?
                };
                $crate::options::OptionGroup::check(&group).map(|()| group)
            }

            fn check(&self) -> $crate::error::Result<()> {
                $($($crate::options::InRange::check_range(&self.$field, $crate::options::option_group!(@name $prefix $field), &($range))?;)?)*
                $($($crate::options::OptionGroup::check(&self.$held)?;)+)?
                Ok(())
            }

            fn is_empty(&self) -> bool {
                [$(self.$field.is_none(),)* $($($crate::options::OptionGroup::is_empty(&self.$held),)+)?]
                    .into_iter()
                    .all(|is_empty| is_empty)
            }

            fn specs() -> Vec<$crate::options::OptionSpec> {
                let own = vec![$($crate::options::OptionSpec {
                    group: stringify!($group),
                    name: $crate::options::option_group!(@name $prefix $field),
                    shape: <$value as $crate::options::OptionValue>::SHAPE,
                    least: None$(.or({
                        let range: std::ops::RangeInclusive<<$value as $crate::options::InRange>::Number> = $range;
                        range.start().to_string().parse().ok()
                    }))?,
                    help: concat!($($help),+).trim_ascii(),
                }),*];
                let mut names = std::collections::HashSet::new();
                let all = [own $($(, <$held_group as $crate::options::OptionGroup>::specs())+)?].concat();
                all.into_iter().filter(|option| names.insert(option.name)).collect()
            }
        }
    };
}

/// Makes an enum of plain variants an option that is one of some words.
macro_rules! option_words {
    ($choice:ty { $($word:literal => $variant:ident),+ $(,)? }) => {
        impl $crate::options::OptionValue for $choice {
            const SHAPE: $crate::options::OptionShape = $crate::options::OptionShape::OneOf(&[$($word),+]);

            fn parse(name: &str, value: serde_json::Value) -> $crate::error::Result<Self> {
                $crate::options::one_of(name, value, &[$(($word, Self::$variant)),+])
            }
        }
    };
}

pub(crate) use {option_group, option_words};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::options::{OrNone, TimeSpan};

    #[derive(Debug, Clone, Copy, PartialEq)]
    enum Pace {
        Slow,
        Fast,
    }

    option_words!(Pace { "slow" => Slow, "fast" => Fast });

    option_group! {
        struct Inner in "inner." {
            /// How fast
            pace: Pace,
            /// Some rates,
            /// on two lines
            rates: Vec<f32> where 0.5..=2.0,
        }
    }

    option_group! {
        struct Outer {
            /// Steps
            horizon: usize where 1..=10,
            /// The most
            cap: OrNone<f64>,
            /// How often
            every: TimeSpan,
        } with {
            inner: Inner,
        }
    }

    fn read(query: &str) -> Result<Outer> {
        Options::from_query(query)?.into_group()
    }

    #[test]
    fn a_group_reads_its_own_options_and_those_of_the_groups_that_it_holds() {
        let read = read("horizon=3.0&cap=none&every=6h&inner.pace=FAST&inner.rates=1,").unwrap();
        assert_eq!((read.horizon, read.cap), (Some(3), Some(OrNone(None))));
        assert_eq!(read.every.unwrap().micros(), 6 * 3_600_000_000);
        assert_eq!((read.inner.pace, read.inner.rates), (Some(Pace::Fast), Some(vec![1.0])));
    }

    #[test]
    fn errors_name_the_option_and_what_is_allowed() {
        let detail = |query| read(query).unwrap_err().detail;
        assert_eq!(detail("horizon=0"), r#"`horizon` is "0", and must be a whole number from 1 to 10"#);
        assert_eq!(detail("cap=NaN"), r#"`cap` is "NaN", and must be a number"#);
        assert_eq!(detail("inner.pace=x"), r#"`inner.pace` is "x", and must be one of slow, fast"#);
        assert_eq!(
            detail("lagz=2"),
            "`lagz` is not an option here; the options are: cap, every, horizon, inner.pace, inner.rates"
        );
    }

    #[test]
    fn a_group_that_was_written_as_a_struct_is_held_to_the_same_ranges() {
        let group = Outer { inner: Inner { rates: Some(vec![1.0, 3.0]), pace: None }, ..Outer::default() };
        assert!(!group.is_empty() && Outer::default().is_empty());
        assert_eq!(group.check().unwrap_err().detail, r#"`inner.rates` is "3", and must be a number from 0.5 to 2"#);
    }

    #[test]
    fn a_fields_comment_and_range_describe_it() {
        let OptionSpec { group, name, shape, least, help } = Outer::specs()[4];
        assert_eq!((group, name, shape), ("Inner", "inner.rates", OptionShape::Numbers));
        assert_eq!((least, help), (Some(0.5), "Some rates, on two lines"));
    }
}
