//! UCI options as an engine declares them, and the settings that they allow.

/// An option as an engine declares it.
pub(crate) struct DeclaredOption {
    pub name: String,
    pub kind: OptionKind,
    /// The default, if it is a number.
    pub default: Option<f64>,
}

pub(crate) enum OptionKind {
    Button,
    Check,
    /// UCI has whole numbers only, but engines that are being tuned also declare fractions.
    Spin {
        min: f64,
        max: f64,
        is_integer: bool,
    },
    Combo(Vec<String>),
    Text,
}

/// A setting that an engine's declarations rule out.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum OptionError {
    /// The engine has no option of that name.
    #[error("has no option `{0}`")]
    Undeclared(String),
    /// The option does not take that value.
    #[error("needs {expected} for `{name}`, not `{value}`")]
    BadValue {
        /// The option.
        name: String,
        /// The refused value.
        value: String,
        /// What the option takes.
        expected: String,
    },
}

impl DeclaredOption {
    pub fn parse(line: &str) -> Option<Self> {
        let words: Vec<_> = line.split_whitespace().collect();
        let ["option", "name", rest @ ..] = &words[..] else { return None };
        // A name may itself contain the word `type`.
        let kinds = ["check", "spin", "combo", "button", "string"];
        let at = rest.windows(2).position(|pair| pair[0] == "type" && kinds.contains(&pair[1]));
        let (name, details) = rest.split_at(at.or(rest.iter().position(|&word| word == "type"))?);
        let number = |key| details.windows(2).find(|pair| pair[0] == key)?[1].parse().ok();
        let kind = match details.get(1) {
            Some(&"button") => OptionKind::Button,
            Some(&"check") => OptionKind::Check,
            Some(&"spin") => OptionKind::Spin {
                min: number("min").unwrap_or(f64::NEG_INFINITY),
                max: number("max").unwrap_or(f64::INFINITY),
                is_integer: !details.iter().any(|word| word.contains('.')),
            },
            Some(&"combo") if details.contains(&"var") => {
                let choices = details.split(|&word| word == "var").skip(1);
                // Some engines give the default last.
                let choices = choices.filter_map(|words| words.split(|&w| w == "default").next());
                OptionKind::Combo(choices.map(|words| words.join(" ")).collect())
            }
            _ => OptionKind::Text,
        };
        Some(Self { name: name.join(" "), kind, default: number("default") })
    }

    /// The `setoption` command that gives the option this `value`. A button that is set to `false`
    /// needs none.
    pub fn command(&self, value: &str) -> Result<Option<String>, OptionError> {
        let Self { name, kind, .. } = self;
        let set = |value: &str| Ok(Some(format!("setoption name {name} value {value}")));
        let refuse = |expected: String| {
            Err(OptionError::BadValue { name: name.clone(), value: value.to_owned(), expected })
        };
        match (kind, &*value.to_ascii_lowercase()) {
            _ if value.contains(['\n', '\r']) => refuse("a single line".to_owned()),
            (OptionKind::Button, "false") => Ok(None),
            (OptionKind::Button, _) => Ok(Some(format!("setoption name {name}"))),
            (OptionKind::Check, truth @ ("true" | "false")) => set(truth),
            (OptionKind::Check, _) => refuse("true or false".to_owned()),
            (&OptionKind::Spin { min, max, is_integer }, _) => {
                let number = value.trim().parse().ok().filter(|n: &f64| n.is_finite());
                match number.filter(|number| (min..=max).contains(number)) {
                    Some(_) if !is_integer || value.parse::<i128>().is_ok() => set(value),
                    // An engine would read `1e3` as 1.
                    Some(number) if number.fract() == 0.0 => set(&number.to_string()),
                    Some(_) => refuse("a whole number".to_owned()),
                    None => refuse(format!("a number from {min} to {max}")),
                }
            }
            (OptionKind::Combo(choices), _) => {
                match choices.iter().find(|choice| choice.eq_ignore_ascii_case(value)) {
                    Some(choice) => set(choice),
                    None => refuse(format!("one of {}", choices.join(", "))),
                }
            }
            (OptionKind::Text, _) => set(value),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// What follows `setoption name`, or the complaint.
    fn set(declaration: &str, value: &str) -> String {
        match DeclaredOption::parse(&format!("option name {declaration}")).unwrap().command(value) {
            Ok(command) => command.unwrap_or_default().replace("setoption name ", ""),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn settings_are_checked_against_declarations() {
        let hash = "Hash type spin default 16 min 1 max 1024";
        let style = "Style type combo default Very Solid var Very Solid var Risky";
        for (declaration, value, expected) in [
            (hash, "64", "Hash value 64"),
            (hash, "1e3", "Hash value 1000"),
            (hash, "0", "needs a number from 1 to 1024 for `Hash`, not `0`"),
            (hash, "16.5", "needs a whole number for `Hash`, not `16.5`"),
            ("K type spin default 1.5 min 0 max 3", "2.25", "K value 2.25"),
            ("K type spin", "inf", "needs a number from -inf to inf for `K`, not `inf`"),
            (style, "very solid", "Style value Very Solid"),
            (style, "Solid", "needs one of Very Solid, Risky for `Style`, not `Solid`"),
            ("S type combo var A var B default A", "B", "S value B"),
            (" Net type big type check default false", "True", "Net type big value true"),
            ("Net type check", "yes", "needs true or false for `Net`, not `yes`"),
            ("Clear type button", "", "Clear"),
            ("Clear type button", "false", ""),
            ("P type string default", "a\nquit", "needs a single line for `P`, not `a\nquit`"),
        ] {
            assert_eq!(set(declaration, value), expected);
        }
    }
}
