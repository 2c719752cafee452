//! Saying what a large job will take, before it starts.

use std::path::Path;
use std::time::Duration;

use indicatif::{DecimalBytes, HumanDuration};
use starbalance_analysis::run::{Cost, Forecast};
use starbalance_analysis::{BadInput, grouped};

use super::context::Context;

const LONG: f64 = 5.0;
const LARGE: f64 = 5e8;
/// The forecast of a size is good to about a tenth, and a job that may just fit should get its chance.
const LEAST_SHARE: f64 = 0.85;

/// Refuses a job that cannot fit on the disk of `out`.
pub(super) fn announce(
    context: &Context,
    forecast: &Forecast,
    out: Option<&Path>,
) -> Result<(), BadInput> {
    let Some(Cost { seconds, bytes }) = forecast.cost else { return Ok(()) };
    let (runs, size) = (grouped(forecast.runs), DecimalBytes(bytes as u64));
    if let Some((out, Ok(free))) = out.map(|out| (out, fs4::available_space(out)))
        && LEAST_SHARE * bytes > free as f64
    {
        let why =
            format!("{runs} runs need about {size} of disk, and {} is free.", DecimalBytes(free));
        let fault = context.origin("out", out.display()).fault(why);
        return Err(
            fault.with_hint("Play fewer, or keep them as Parquet or not at all, with <raw>.")
        );
    }
    if seconds >= LONG || (out.is_some() && bytes >= LARGE) {
        let time = HumanDuration(Duration::from_secs(seconds.ceil().min(1e15) as u64));
        let disk = out.map(|_| format!(", and about {size} of disk")).unwrap_or_default();
        (context.tell)(&format!("{runs} runs will take about {time}{disk}."));
    }
    Ok(())
}
