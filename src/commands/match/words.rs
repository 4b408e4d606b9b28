//! The grammar that match runners share: `-flag value key=value ...`.

use std::any::Any;
use std::fmt::Display;
use std::num::{IntErrorKind, ParseIntError};
use std::str::FromStr;

use anyhow::{Context, Result, anyhow, bail};

/// A flag with all the words up to the next flag.
pub struct Flag<'a> {
    /// As it was typed.
    pub typed: &'a str,
    pub values: Vec<&'a str>,
}

/// A `key=value` word, or a bare `key`.
#[derive(Clone, Copy)]
pub struct Pair<'a> {
    pub key: &'a str,
    pub value: Option<&'a str>,
}

pub fn split(words: &[String]) -> Result<Vec<Flag<'_>>> {
    let mut flags: Vec<Flag> = Vec::new();
    for word in words {
        let name = word.trim_start_matches('-');
        if word.starts_with('-') && name.starts_with(char::is_alphabetic) {
            let attached = word.split_once('=').filter(|_| word.starts_with("--"));
            let (typed, value) =
                attached.map_or((&**word, None), |(name, value)| (name, Some(value)));
            flags.push(Flag { typed, values: Vec::from_iter(value) });
        } else {
            let flag = flags.last_mut().with_context(|| {
                format!("`{word}` belongs to no flag; add an engine with `-engine cmd=PATH`")
            })?;
            flag.values.push(word);
        }
    }
    Ok(flags)
}

impl<'a> Flag<'a> {
    pub fn name(&self) -> &'a str {
        self.typed.trim_start_matches('-')
    }

    /// True, for a flag that takes no value.
    pub fn switch(&self) -> Result<bool> {
        match self.values.first() {
            Some(value) => bail!("takes no value, but `{value}` follows it"),
            None => Ok(true),
        }
    }

    pub fn text(&self) -> Result<&'a str> {
        match self.values[..] {
            [value] => Ok(value),
            [] => bail!("needs a value"),
            [_, extra, ..] => bail!("takes one value, but `{extra}` follows it"),
        }
    }

    pub fn parse<T: FromStr<Err: Display + Any>>(&self) -> Result<T> {
        parse(self.text()?)
    }

    pub fn pairs(&self) -> impl Iterator<Item = Pair<'a>> {
        self.values.iter().map(|word| match word.split_once('=') {
            Some((key, value)) => Pair { key, value: Some(value) },
            None => Pair { key: word, value: None },
        })
    }
}

impl<'a> Pair<'a> {
    pub fn text(self) -> Result<&'a str> {
        self.value.with_context(|| format!("`{0}` needs a value, as in {0}=VALUE", self.key))
    }

    pub fn parse<T: FromStr<Err: Display + Any>>(self) -> Result<T> {
        parse(self.text()?).with_context(|| self.key.to_owned())
    }

    /// A bare key is true.
    pub fn switch(self) -> Result<bool> {
        match self.value {
            None | Some("true" | "on") => Ok(true),
            Some("false" | "off") => Ok(false),
            Some(other) => bail!("`{}` is true or false, not `{other}`", self.key),
        }
    }

    pub fn choose<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        choose(self.text()?, choices).with_context(|| self.key.to_owned())
    }

    pub fn unknown(self) -> anyhow::Error {
        anyhow!("`{}` is not supported; `plyometer match --help` lists what is", self.key)
    }
}

fn parse<T: FromStr<Err: Display + Any>>(text: &str) -> Result<T> {
    text.parse().map_err(|error: T::Err| {
        // The standard library's words for these speak of Rust's types.
        let cause = match (&error as &dyn Any).downcast_ref().map(ParseIntError::kind) {
            Some(IntErrorKind::Zero) => "it must be at least 1".to_owned(),
            Some(IntErrorKind::PosOverflow) => "it is too large".to_owned(),
            Some(_) => "expected a whole number, such as 10".to_owned(),
            None => error.to_string(),
        };
        anyhow!("cannot use `{text}`: {cause}")
    })
}

pub fn choose<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T> {
    let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
    chosen.map(|&(_, value)| value).with_context(|| {
        let names: Vec<_> = choices.iter().map(|(name, _)| *name).collect();
        format!("`{text}` is not supported; choose {}", names.join(" or "))
    })
}
