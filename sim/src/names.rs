//! Matching names as people type them, and guessing what a misspelt one meant.

use std::sync::OnceLock;

/// What users type to start this program, for the commands that it suggests.
pub static PROGRAM: OnceLock<&str> = OnceLock::new();

/// The value of [`PROGRAM`], or `starbalance` if it was never set.
pub fn program() -> &'static str {
    PROGRAM.get().unwrap_or(&"starbalance")
}

/// Lower case, with underscores for spaces and hyphens: `Very violent` is `very_violent`.
pub fn normalise(typed: &str) -> String {
    let is_gap = |letter: char| letter.is_whitespace() || letter == '-' || letter == '_';
    let join_words = |part: &str| {
        part.split(is_gap).filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
    };
    typed.to_lowercase().split('.').map(join_words).collect::<Vec<_>>().join(".")
}

/// The known name most like `typed`, if any is close.
pub fn nearest<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const CLOSE: f64 = 0.55;
    // Comparing costs the product of the lengths, and no real name is longer.
    let typed: String = normalise(typed).chars().take(100).collect();
    let likeness = |name: &str| {
        // `cost_factor` should find `towing.cost_factor`, and `skill` `engineer_skill`.
        let tails = name.match_indices(['.', '_']).map(|(dot, _)| (&name[dot + 1..], 0.75));
        let heads = name.match_indices(['.', '_']).map(|(dot, _)| (&name[..dot], 0.7));
        let parts = [(name, 1.0)].into_iter().chain(tails).chain(heads);
        parts
            .map(|(part, weight)| weight * strsim::normalized_damerau_levenshtein(&typed, part))
            .fold(0.0, f64::max)
    };
    let scored = known.into_iter().map(|name| (likeness(name), name));
    let best = scored.reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.filter(|&(score, _)| score >= CLOSE).map(|(_, name)| name)
}

/// A sentence to end a message with, or nothing if no name is close.
pub fn guess<'a>(typed: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(typed, known).map(|name| format!(" Did you mean `{name}`?")).unwrap_or_default()
}

/// The position of `typed` among `known`, or a message that offers the nearest and lists them all.
pub fn find(typed: &str, known: &[impl AsRef<str>], what: &str) -> Result<usize, String> {
    let names = || known.iter().map(AsRef::as_ref);
    let wanted = normalise(typed);
    names().position(|name| name == wanted).ok_or_else(|| {
        let all = names().collect::<Vec<_>>().join(", ");
        format!("`{typed}` is not {what}.{} Choose from: {all}.", guess(typed, names()))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_spaces_and_hyphens_do_not_matter() {
        assert_eq!(normalise("  Very  Violent "), "very_violent");
        assert_eq!(normalise("Towing . Cost-Factor"), "towing.cost_factor");
    }

    #[test]
    fn a_typo_or_a_part_finds_the_name_and_nonsense_does_not() {
        let known = ["credits", "towing.cost_factor", "towing.time_factor"];
        assert_eq!(nearest("towing.cost_facter", known), Some("towing.cost_factor"));
        assert_eq!(nearest("time_factor", known), Some("towing.time_factor"));
        assert_eq!(nearest("zebra", known), None);
    }
}
