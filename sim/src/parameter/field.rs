//! The types that a declared parameter may have.

use std::marker::PhantomData;
use std::ops::Index;

use super::{Parameter, Reader, Spec, ValueType};

/// A type that a field in [`parameters!`](crate::parameters) may have.
pub trait Field: Sized {
    /// How a declaration writes the default.
    type Literal: Copy + 'static;

    /// Appends the field's parameters to `list`: one for a single value, several for a span or table.
    fn declare(name: &str, default: Self::Literal, spec: &Spec, list: &mut Vec<Parameter>);

    /// Takes as many values as `declare` added parameters, in the same order.
    fn read(reader: &mut Reader) -> Self;
}

macro_rules! plain_field {
    ($type:ty, $value_type:ident, $from_value:expr) => {
        impl Field for $type {
            type Literal = Self;

            fn declare(name: &str, default: Self, spec: &Spec, list: &mut Vec<Parameter>) {
                list.push(spec.describe(name, ValueType::$value_type, default.into()));
            }

            fn read(reader: &mut Reader) -> Self {
                $from_value(reader.take())
            }
        }
    };
}

plain_field!(f64, Number, |value| value);
plain_field!(u32, Whole, |value| value as u32);
plain_field!(i32, Whole, |value| value as i32);
plain_field!(bool, Flag, |value| value != 0.0);

/// A single value that is left to the dice unless the user sets it.
impl<T: Field<Literal: Default>> Field for Option<T> {
    type Literal = Option<()>;

    fn declare(name: &str, _: Option<()>, spec: &Spec, list: &mut Vec<Parameter>) {
        T::declare(name, T::Literal::default(), spec, list);
        if let Some(parameter) = list.last_mut() {
            parameter.may_be_random = true;
            parameter.default = f64::NAN;
        }
    }

    fn read(reader: &mut Reader) -> Self {
        let is_set = !reader.peek().is_nan();
        Some(T::read(reader)).filter(|_| is_set)
    }
}

/// Two ends, both included: the parameters `NAME.low` and `NAME.high`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Span<T> {
    /// The least value.
    pub low: T,
    /// The greatest value, which is never under `low`.
    pub high: T,
}

impl Span<f64> {
    /// The value `share` of the way from the low end to the high.
    #[inline]
    pub fn at(self, share: f64) -> f64 {
        self.low + (self.high - self.low) * share
    }

    /// The value in the span that is nearest to `value`.
    #[inline]
    pub fn clamp(self, value: f64) -> f64 {
        crate::exact::higher(if value < self.high { value } else { self.high }, self.low)
    }
}

impl<T: Field + PartialOrd> Field for Span<T> {
    type Literal = (T::Literal, T::Literal);

    fn declare(name: &str, (low, high): Self::Literal, spec: &Spec, list: &mut Vec<Parameter>) {
        T::declare(&format!("{name}.low"), low, spec, list);
        T::declare(&format!("{name}.high"), high, spec, list);
    }

    fn read(reader: &mut Reader) -> Self {
        let span = Self { low: T::read(reader), high: T::read(reader) };
        if span.low > span.high {
            reader.refuse_backward_span();
        }
        span
    }
}

/// A closed list of options; declare one with [`choice!`](crate::choice).
pub trait Choice: Copy + 'static {
    /// Every option, in the order of declaration.
    const ALL: &'static [Self];
    /// The word that users type for each of [`Self::ALL`].
    const NAMES: &'static [&'static str];

    /// The option's position in [`Self::ALL`].
    fn index(self) -> usize;
}

/// A table with a row for each option: the parameters `NAME.OPTION`.
#[derive(Clone, Debug)]
pub struct Per<C, T> {
    rows: Box<[T]>,
    key: PhantomData<C>,
}

impl<C: Choice, T> Per<C, T> {
    /// Fills the table by calling `row` for each option in order.
    pub fn new(row: impl FnMut(C) -> T) -> Self {
        Self { rows: C::ALL.iter().copied().map(row).collect(), key: PhantomData }
    }

    /// The rows in the order of [`Choice::ALL`].
    pub fn rows(&self) -> &[T] {
        &self.rows
    }
}

impl<C: Choice, T> Index<C> for Per<C, T> {
    type Output = T;

    #[inline]
    fn index(&self, option: C) -> &T {
        &self.rows[option.index()]
    }
}

impl<C: Choice, T: Field> Field for Per<C, T> {
    type Literal = &'static [T::Literal];

    fn declare(name: &str, rows: Self::Literal, spec: &Spec, list: &mut Vec<Parameter>) {
        assert_eq!(rows.len(), C::ALL.len(), "{name} needs one row for each option");
        for (option, &row) in C::NAMES.iter().zip(rows) {
            T::declare(&format!("{name}.{option}"), row, spec, list);
        }
    }

    fn read(reader: &mut Reader) -> Self {
        Self::new(|_| T::read(reader))
    }
}

/// Declares an enum whose options users name: `choice! { pub enum Side { Buy = "buy", Sell = "sell" } }`.
#[macro_export]
macro_rules! choice {
    ($(#[$about:meta])* $vis:vis enum $name:ident {
        $($(#[$option_about:meta])* $option:ident = $word:literal),+ $(,)?
    }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        $vis enum $name { $($(#[$option_about])* #[doc = concat!("Typed as `", $word, "`.")] $option),+ }

        impl $crate::parameter::Choice for $name {
            const ALL: &'static [Self] = &[$(Self::$option),+];
            const NAMES: &'static [&'static str] = &[$($word),+];

            #[inline]
            fn index(self) -> usize {
                self as usize
            }
        }

        impl Default for $name {
            fn default() -> Self {
                <Self as $crate::parameter::Choice>::ALL[0]
            }
        }

        /// The option as it reads in a sentence.
        impl std::fmt::Display for $name {
            fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                out.pad(&<Self as $crate::parameter::Choice>::NAMES[*self as usize].replace('_', " "))
            }
        }

        impl $crate::parameter::Field for $name {
            type Literal = Self;

            fn declare(
                name: &str,
                default: Self,
                spec: &$crate::parameter::Spec,
                list: &mut Vec<$crate::Parameter>,
            ) {
                let value_type = $crate::ValueType::Choice(vec![$($word.to_owned()),+]);
                list.push(spec.describe(name, value_type, default as usize as f64));
            }

            fn read(reader: &mut $crate::parameter::Reader) -> Self {
                <Self as $crate::parameter::Choice>::ALL[reader.take() as usize]
            }
        }
    };
}
