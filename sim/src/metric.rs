//! Metrics: what a run reports. A value travels as an `f64`, with NaN for "does not apply".

use serde::Serialize;

/// The name of the flag by which a model marks a run that met a limit before its end.
pub const UNFINISHED: &str = "unfinished";
/// An amount stays below this, so that a difference or a multiple of amounts is finite too.
pub const LARGEST_AMOUNT: f64 = 1e305;

/// The declaration of one figure that every run reports.
#[derive(Clone, Debug, Serialize)]
pub struct Metric {
    /// What users type, and the heading of its column.
    pub name: String,
    /// The kind of value, which decides how it is summarised.
    #[serde(rename = "type")]
    pub kind: MetricKind,
    /// Such as `credits`. It is empty for a flag.
    pub unit: String,
    /// Whether there are runs to which it does not apply.
    pub nullable: bool,
    /// Which way is good for the player.
    pub better: Better,
    /// Whether this is the metric by which the model's runs are ranked.
    pub headline: bool,
    /// What it means, in a sentence or two for the user.
    pub doc: String,
    /// Whether its value in an unfinished run might have changed, had the run gone on.
    #[serde(skip)]
    pub censored: bool,
}

/// The kinds of value that a metric can have.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MetricKind {
    /// Yes or no, stored as 1 or 0. Its mean is a rate.
    Flag,
    /// A whole number.
    Count,
    /// Any finite number.
    Amount,
}

impl MetricKind {
    /// The word for it in tables and in JSON.
    pub fn name(self) -> &'static str {
        match self {
            Self::Flag => "flag",
            Self::Count => "count",
            Self::Amount => "amount",
        }
    }
}

/// Which way a metric is good for the player.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Better {
    /// More is good, as with money.
    Higher,
    /// Less is good, as with deaths.
    Lower,
    /// A change is neither good nor bad in itself.
    Neither,
}

/// Starts the declaration of a metric of which the player wants more.
pub fn higher_is_better(unit: &str) -> Metric {
    Metric { better: Better::Higher, ..neutral(unit) }
}

/// Starts the declaration of a metric of which the player wants less.
pub fn lower_is_better(unit: &str) -> Metric {
    Metric { better: Better::Lower, ..neutral(unit) }
}

/// Starts the declaration of a metric that is good in neither direction.
pub fn neutral(unit: &str) -> Metric {
    Metric {
        name: String::new(),
        kind: MetricKind::Amount,
        unit: unit.to_owned(),
        nullable: false,
        better: Better::Neither,
        headline: false,
        doc: String::new(),
        censored: true,
    }
}

impl Metric {
    /// Marks the metric by which runs are ranked. A model has exactly one.
    pub fn headline(self) -> Self {
        Self { headline: true, ..self }
    }

    /// For a metric whose value is final even in an unfinished run.
    pub fn uncensored(self) -> Self {
        Self { censored: false, ..self }
    }

    #[doc(hidden)]
    pub fn of<T: Measure>(self, name: &str, doc: &str) -> Self {
        let (name, doc) = (name.to_owned(), doc.trim().to_owned());
        Self { name, doc, kind: T::KIND, nullable: T::NULLABLE, ..self }
    }
}

/// A type that a metric may have.
pub trait Measure: Copy {
    /// The kind of metric that a field of this type declares.
    const KIND: MetricKind;
    /// Whether the type has a value for "does not apply".
    const NULLABLE: bool = false;

    /// The value as a batch stores it.
    fn number(self) -> f64;
}

macro_rules! whole_measure {
    ($($type:ty: $kind:ident),+) => {$(
        impl Measure for $type {
            const KIND: MetricKind = MetricKind::$kind;

            #[inline]
            fn number(self) -> f64 {
                self.into()
            }
        }
    )+};
}

whole_measure!(bool: Flag, u32: Count, i32: Count);

impl Measure for f64 {
    const KIND: MetricKind = MetricKind::Amount;

    /// Adding 0 turns -0 into 0.
    #[inline]
    fn number(self) -> f64 {
        self + 0.0
    }
}

impl<T: Measure> Measure for Option<T> {
    const KIND: MetricKind = T::KIND;
    const NULLABLE: bool = true;

    #[inline]
    fn number(self) -> f64 {
        self.map_or(f64::NAN, T::number)
    }
}

/// The metrics of one run; declare them with [`metrics!`](crate::metrics).
pub trait Outcome {
    /// An array with one number for each metric.
    type Row: AsRef<[f64]>;

    /// The metrics, in the order of the struct's fields.
    fn declare() -> Vec<Metric>;

    /// This run's values, in the same order.
    fn row(&self) -> Self::Row;
}

/// Declares a struct of metrics. `bool` is a flag, `u32` or `i32` a count and `f64` an amount;
/// an `Option` of one is null where it does not apply.
#[macro_export]
macro_rules! metrics {
    ($(#[$about:meta])* $vis:vis struct $name:ident {
        $($(#[doc = $doc:literal])+ $field:ident: $type:ty => $spec:expr;)+
    }) => {
        $(#[$about])*
        #[derive(Clone, Debug, Default, PartialEq)]
        $vis struct $name { $($(#[doc = $doc])+ pub $field: $type),+ }

        impl $crate::metric::Outcome for $name {
            type Row = [f64; [$(stringify!($field)),+].len()];

            fn declare() -> Vec<$crate::Metric> {
                vec![$($spec.of::<$type>(stringify!($field), concat!($($doc),+))),+]
            }

            #[inline]
            fn row(&self) -> Self::Row {
                [$($crate::metric::Measure::number(self.$field)),+]
            }
        }
    };
}
