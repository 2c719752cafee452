//! Commands for the user to copy.

use starbalance_sim::{Value, names};

/// How the command line named a study.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
pub struct Invocation {
    /// The whole command, short of what changes no result.
    pub line: String,
    /// The model, script or scenario file.
    pub study: String,
    /// The second side of a comparison, if it is a study.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub other: Option<String>,
    /// The file of `--rules`.
    pub rules: Option<String>,
    /// The file of `--points`.
    pub points: Option<String>,
    /// Whether `--allow-programs` was given.
    pub allows_programs: bool,
    /// Each `--set`, as `NAME=VALUE`.
    pub set: Vec<String>,
    /// Each `--sweep`, as `NAME=VALUES`.
    pub sweep: Vec<String>,
    /// Each `--derive`, as `NAME=FORMULA`.
    pub derive: Vec<String>,
}

impl Invocation {
    /// The command `verb` on this study, with `pins` set over its own settings, and then `tail`.
    pub fn command<'a>(
        &self,
        verb: &str,
        pins: impl Iterator<Item = (&'a str, Value<'a>)>,
        tail: &[String],
    ) -> String {
        let pins: Vec<_> = pins.collect();
        let is_pinned = |pair: &str| {
            pins.iter().any(|(name, _)| {
                pair.split('=').next().map(names::normalise).as_deref() == Some(name)
            })
        };
        let kept = |pairs: &[String]| {
            pairs.iter().filter(|pair| !is_pinned(pair)).cloned().collect::<Vec<_>>().into_iter()
        };
        let set = kept(&self.set).chain(pins.iter().map(|(name, value)| format!("{name}={value}")));
        let flagged = |flag: &'static str| move |value: String| [flag.to_owned(), value];
        let words = [names::program(), verb, &self.study].map(str::to_owned).into_iter();
        let words = words
            .chain(self.allows_programs.then(|| "--allow-programs".to_owned()))
            .chain(self.rules.clone().into_iter().flat_map(flagged("--rules")))
            // A replay pins every column of the sheet.
            .chain(
                self.points
                    .clone()
                    .filter(|_| verb != "replay")
                    .into_iter()
                    .flat_map(flagged("--points")),
            )
            .chain(self.derive.iter().cloned().flat_map(flagged("--derive")))
            .chain(set.flat_map(flagged("--set")))
            .chain(kept(&self.sweep).flat_map(flagged("--sweep")));
        shell_line(words.chain(tail.iter().cloned()))
    }

    /// The command that tells the story of one seed, at the point that `pins` give.
    pub fn replay<'a>(
        &self,
        pins: impl Iterator<Item = (&'a str, Value<'a>)>,
        seed: u64,
    ) -> String {
        self.replay_rare(pins, seed, None)
    }

    /// With a `rarity`, for the run of the seed in which a rare outcome is made to come.
    pub fn replay_rare<'a>(
        &self,
        pins: impl Iterator<Item = (&'a str, Value<'a>)>,
        seed: u64,
        rarity: Option<u64>,
    ) -> String {
        let flags = [("--seed", seed)].into_iter().chain(rarity.map(|rarity| ("--rare", rarity)));
        let words = flags.flat_map(|(flag, number)| [flag.to_owned(), number.to_string()]);
        self.command("replay", pins, &words.collect::<Vec<_>>())
    }
}

/// Joins words into a command, with the quotes that a shell needs.
pub fn shell_line(words: impl Iterator<Item = String>) -> String {
    // An equals sign means nothing to a shell this late in a command, though shlex quotes it.
    let quoted = |word: String| match shlex::try_quote(&word.replace('=', "")) {
        Ok(std::borrow::Cow::Borrowed(_)) if !word.starts_with('=') => word,
        _ => shlex::try_quote(&word).map_or_else(|_| word.clone(), String::from),
    };
    words.map(quoted).collect::<Vec<_>>().join(" ")
}
