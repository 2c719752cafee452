//! The `replay` command.

use starbalance_analysis::{BadInput, Study, grouped, rare};
use starbalance_reports::story::Story;

use super::args::ReplayArgs;
use super::{Done, Failure, Reply, Session};

pub(super) fn run(session: &Session, args: &ReplayArgs) -> Result<Done, Failure> {
    let study = args.study.study(session, args.design.settings()?)?;
    let story = story(study, args.point, args.seed, args.rare)?;
    let fault = story.replay.fault.clone();
    Ok(Done::from(Reply::Story(Box::new(story))).ended_by(fault))
}

pub(crate) fn story(
    study: Study,
    point: Option<u64>,
    seed: u64,
    rarity: Option<u64>,
) -> Result<Story, BadInput> {
    let last = study.points() - 1;
    let point = match point.map(|point| point as usize) {
        Some(point) if point > last => Err(format!("--point {point}: the points of this study go from 0 to {last}.")),
        None if last > 0 => {
            let pins: Vec<String> = study.swept(0).map(|(name, value)| format!("--set {name}={value}")).collect();
            let by_values = match study.has_listed_points() {
                true => String::new(),
                false => format!(", or by its values, as in {}", pins.join(" ")),
            };
            Err(format!(
                "this study has {} points, and a replay needs one. Choose it with --point 0 to {last}{by_values}.",
                grouped(study.points())
            ))
        }
        point => Ok(point.unwrap_or(0)),
    }
    .map_err(BadInput::new)?;
    let model = study.prepare(point)?;
    let replay = rarity
        .map_or_else(|| Ok(model.replay(seed)), |rarity| rare::replay(&*model, seed, rarity))?;
    Ok(Story { study, point, seed, rarity, replay })
}
