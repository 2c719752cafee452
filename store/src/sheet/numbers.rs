//! Numbers with a decimal point or a decimal comma.

use std::sync::LazyLock;

use regex::Regex;

/// What a file shows of its decimal mark.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    has_comma: bool,
    has_point: bool,
    /// Spreadsheets put commas between cells only where the decimal mark is a point.
    splits_at_commas: bool,
}

enum Reading {
    /// No number with a mark in it.
    Other,
    /// With a point and no grouping, and the decimal mark that it shows.
    Clear(String, Option<char>),
    /// Such as `1,000`, where the mark could be either kind.
    Either(char),
}

fn reading(typed: &str) -> Reading {
    static NUMBER: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"^([-+−]?)([0-9.,'’\s]*[0-9][.,]?)((?:[eE][-+]?[0-9]+)?)\s*(%?)$")
            .expect("the pattern is valid")
    });
    let is_simple = typed.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let Some(parts) = (!is_simple).then(|| NUMBER.captures(typed)).flatten() else {
        return Reading::Other;
    };
    let (_, [sign, digits, exponent, percent]) = parts.extract();
    let last = digits.rfind(['.', ',']).map(|at| (at, char::from(digits.as_bytes()[at])));
    let decimal = last.filter(|&(_, mark)| digits.matches(mark).count() == 1);
    let (whole, fraction) =
        decimal.map_or((digits, ""), |(at, _)| (&digits[..at], &digits[at + 1..]));
    let groups: Vec<&str> = whole.split(|letter: char| !letter.is_ascii_digit()).collect();
    let could_lead = (1..=3).contains(&groups[0].len()) && !groups[0].starts_with('0');
    let mut separators = whole.chars().filter(|letter| !letter.is_ascii_digit());
    let separator = separators.next();
    let is_grouped = could_lead
        && groups[1..].iter().all(|group| group.len() == 3)
        && separators.all(|other| Some(other) == separator);
    if !fraction.bytes().all(|byte| byte.is_ascii_digit()) || (separator.is_some() && !is_grouped) {
        return Reading::Other;
    }
    match decimal {
        Some((_, mark))
            if could_lead && separator.is_none() && fraction.len() == 3 && exponent.is_empty() =>
        {
            Reading::Either(mark)
        }
        _ => {
            let (sign, point) = (sign.replace('−', "-"), if decimal.is_some() { "." } else { "" });
            let text = format!("{sign}{}{point}{fraction}{exponent}{percent}", groups.concat());
            let opposite = separator.and_then(|mark| ".,".find(mark).map(|at| [',', '.'][at]));
            Reading::Clear(text, decimal.map(|(_, mark)| mark).or(opposite))
        }
    }
}

impl Marks {
    pub fn new(splits_at_commas: bool) -> Self {
        Self { splits_at_commas, ..Self::default() }
    }

    pub fn learn(&mut self, typed: &str) {
        if let Reading::Clear(_, mark) = reading(typed) {
            self.has_comma |= mark == Some(',');
            self.has_point |= mark == Some('.');
        }
    }

    /// A number with a decimal point and no grouping; any other text as it is. A lone mark before
    /// three digits is never taken for one of thousands.
    pub fn plain(self, typed: &str) -> Result<String, String> {
        let is_decimal = |mark: char| match mark {
            ',' => self.has_comma && !self.has_point,
            _ => !self.has_comma && (self.has_point || self.splits_at_commas),
        };
        match reading(typed) {
            Reading::Other => Ok(typed.to_owned()),
            Reading::Clear(text, _) => Ok(text),
            Reading::Either(mark) if is_decimal(mark) => {
                Ok(typed.replace(mark, ".").replace('−', "-"))
            }
            Reading::Either(mark) => Err(format!(
                "`{typed}` is ambiguous: its mark may set off thousands or decimals. Write {} or {}.",
                typed.replace(mark, ""),
                clear_decimal(&typed.replace(mark, "."))
            )),
        }
    }
}

/// The same number with fewer than three decimals, or else with four.
fn clear_decimal(number: &str) -> String {
    let digits = number.trim_end_matches(|letter: char| !letter.is_ascii_digit());
    let short = digits.trim_end_matches('0').trim_end_matches('.');
    format!("{short}{}{}", if short == digits { "0" } else { "" }, &number[digits.len()..])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(has_semicolons: bool, others: &[&str], typed: &str) -> Option<String> {
        let mut marks = Marks::new(!has_semicolons);
        others.iter().for_each(|other| marks.learn(other));
        marks.plain(typed).ok()
    }

    #[test]
    fn a_number_that_can_be_read_only_one_way_is_read_that_way() {
        for (typed, plain) in [
            ("0,07", "0.07"),
            ("0,125", "0.125"),
            ("1234,567", "1234.567"),
            ("7,5 %", "7.5%"),
            ("1,000,000", "1000000"),
            ("1.234,5", "1234.5"),
            ("1,234.5", "1234.5"),
            ("12\u{a0}000", "12000"),
            ("1'000.25", "1000.25"),
            ("−1,250E-03", "-1.250E-03"),
            ("1,2,3", "1,2,3"),
            ("1 2", "1 2"),
            ("1.000 000", "1.000 000"),
            ("01.02.2024", "01.02.2024"),
        ] {
            assert_eq!(read(false, &[], typed).as_deref(), Some(plain));
        }
    }

    #[test]
    fn three_digits_after_a_mark_need_the_rest_of_the_file_to_agree() {
        assert_eq!(read(false, &[], "1,000"), None);
        assert_eq!(read(false, &["0.5"], "1,000"), None);
        assert_eq!(read(true, &[], "1,250"), None);
        assert_eq!(read(true, &[], "1.250"), None);
        assert_eq!(read(true, &["0,5"], "1.250"), None);
        assert_eq!(read(true, &["0,5", "0.5"], "1,250"), None);
        assert_eq!(read(true, &["0,5"], "1,250").as_deref(), Some("1.250"));
        assert_eq!(read(true, &["0.5"], "1.250").as_deref(), Some("1.250"));
        assert_eq!(read(false, &[], "1.250").as_deref(), Some("1.250"));
    }
}
