//! What earlier releases offered.

use std::borrow::Cow;

/// Reads bytes as UTF-8 where they are that, and as Latin-1 otherwise.
#[deprecated = "use `String::from_utf8_lossy`, or `TextLines` for a file"]
pub fn decode_text(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| encoding_rs::mem::decode_latin1(bytes), Cow::Borrowed)
}
