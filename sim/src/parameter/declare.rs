//! Declaring structs of parameters, and filling them from a list of values.

use super::Parameter;
use crate::batch::Conflict;

/// A struct of parameters, as [`parameters!`](crate::parameters) and [`bundle!`](crate::bundle)
/// declare.
pub trait Parameters: Sized {
    /// Appends the description of each of its parameters to `list`.
    fn declare(list: &mut Vec<Parameter>);

    /// Builds the struct from as many values as `declare` added parameters, in the same order.
    fn read(reader: &mut Reader) -> Self;

    /// The struct with every parameter at its default.
    fn defaults() -> Self {
        let mut declared = Vec::new();
        Self::declare(&mut declared);
        let values: Vec<f64> = declared.iter().map(|parameter| parameter.default).collect();
        let order: Vec<usize> = (0..values.len()).collect();
        Self::read(&mut Reader::new(&declared, &values, &order))
    }
}

/// Hands out values in the order of their declaration.
pub struct Reader<'a> {
    parameters: &'a [Parameter],
    values: &'a [f64],
    /// For each declaration, its index in `values`. A group that two bundles share appears twice.
    order: &'a [usize],
    taken: usize,
    conflict: Option<Conflict>,
}

impl<'a> Reader<'a> {
    pub(crate) fn new(parameters: &'a [Parameter], values: &'a [f64], order: &'a [usize]) -> Self {
        Self { parameters, values, order, taken: 0, conflict: None }
    }

    /// The next value. It panics if more are taken than were declared.
    pub fn take(&mut self) -> f64 {
        let value = self.peek();
        self.taken += 1;
        value
    }

    pub(super) fn peek(&self) -> f64 {
        self.values[self.order[self.taken]]
    }

    pub(super) fn refuse_backward_span(&mut self) {
        let [low, high] = [2, 1].map(|back| {
            let index = self.order[self.taken - back];
            format!("`{}` ({})", self.parameters[index].name, self.values[index])
        });
        self.conflict.get_or_insert(Conflict(format!(
            "{low} is above {high}: the low end of a range cannot pass its high end."
        )));
    }

    pub(crate) fn finish(self) -> Result<(), Conflict> {
        self.conflict.map_or(Ok(()), Err)
    }
}

/// Declares a struct of parameters. With `in "system"` they are constants named `system.field`,
/// and each needs a source; without it they are a model's inputs.
///
/// ```
/// use starbalance_sim::prelude::*;
///
/// parameters! {
///     pub struct Mining in "mining" {
///         /// Size of a deposit.
///         deposit: Span<f64> = (1.0, 9.9) => range(0, 1000, "m³").source(design());
///     }
/// }
///
/// assert_eq!(Mining::defaults().deposit.high, 9.9);
/// ```
#[macro_export]
macro_rules! parameters {
    ($($(#[$about:meta])* $vis:vis struct $name:ident $(in $system:literal)? {
        $($(#[doc = $doc:literal])+ $field:ident: $type:ty = $default:expr => $spec:expr;)+
    })+) => {$(
        $(#[$about])*
        #[derive(Clone, Debug)]
        $vis struct $name { $($(#[doc = $doc])+ pub $field: $type),+ }

        impl $crate::parameter::Parameters for $name {
            fn declare(list: &mut Vec<$crate::Parameter>) {
                let prefix = concat!($($system, ".")?);
                $(<$type as $crate::parameter::Field>::declare(
                    &[prefix, stringify!($field)].concat(),
                    $default,
                    &$spec.documented(concat!($($doc),+)),
                    list,
                );)+
            }

            fn read(reader: &mut $crate::parameter::Reader) -> Self {
                Self { $($field: $crate::parameter::Field::read(reader)),+ }
            }
        }
    )+};
}

/// Declares a struct of parameter structs: everything that one model or one rule reads.
#[macro_export]
macro_rules! bundle {
    ($(#[$about:meta])* $vis:vis struct $name:ident { $($field:ident: $type:ty),+ $(,)? }) => {
        $(#[$about])*
        #[derive(Clone, Debug)]
        $vis struct $name { $(#[allow(missing_docs, reason = "its type describes it")] pub $field: $type),+ }

        impl $crate::parameter::Parameters for $name {
            fn declare(list: &mut Vec<$crate::Parameter>) {
                $(<$type as $crate::parameter::Parameters>::declare(list);)+
            }

            fn read(reader: &mut $crate::parameter::Reader) -> Self {
                Self { $($field: $crate::parameter::Parameters::read(reader)),+ }
            }
        }
    };
}
