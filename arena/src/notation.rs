//! Positions and moves as people write them in books and suites.

use plyometer_files::epd::{self, SyntaxError};
use shakmaty::fen::{Fen, ParseFenError};
use shakmaty::san::San;
use shakmaty::uci::UciMove;
use shakmaty::{
    Bitboard, CastlingMode, CastlingSide, Chess, Color, EnPassantMode, Move, Position,
    PositionError, PositionErrorKinds, Role,
};

/// Text that is no playable position or move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NotationError {
    #[error("no position: {0}")]
    Syntax(#[from] SyntaxError),
    #[error("no position: {0}")]
    Fen(String),
    #[error("impossible position: {0}")]
    Impossible(&'static str),
    #[error("its castling rights need Chess960")]
    NeedsChess960,
    #[error("`{0}` is not a legal move")]
    IllegalMove(String),
    #[error("`{0}` is ambiguous")]
    AmbiguousMove(String),
}

/// Reads the FEN or EPD position that `text` begins with, and returns it with the remaining text.
/// The fields after the side to move may be missing.
pub(crate) fn read_position(
    text: &str,
    mode: CastlingMode,
) -> Result<(Chess, &str), NotationError> {
    let (fen, rest) = epd::split(text)?;
    if fen == "startpos" {
        return Ok((Chess::default(), rest));
    }
    let fen = fen.parse().map_err(|error: ParseFenError| NotationError::Fen(error.to_string()))?;
    Ok((validate(fen, mode)?, rest))
}

fn validate(fen: Fen, mode: CastlingMode) -> Result<Chess, NotationError> {
    let set_up = |mode| {
        let position = fen.clone().into_position::<Chess>(mode);
        position
            .or_else(PositionError::ignore_invalid_ep_square)
            .or_else(PositionError::ignore_too_much_material)
            .or_else(PositionError::ignore_impossible_check)
            .map_err(Box::new)
    };
    let faults = [
        (PositionErrorKinds::MISSING_KING, "a king is missing"),
        (PositionErrorKinds::TOO_MANY_KINGS, "a side has several kings"),
        (PositionErrorKinds::PAWNS_ON_BACKRANK, "a pawn is on the first or last rank"),
        (PositionErrorKinds::OPPOSITE_CHECK, "the side that is not to move is in check"),
    ];
    let error = match set_up(mode) {
        Ok(position) => return Ok(position),
        Err(error) => error,
    };
    let position = error.ignore_invalid_castling_rights().map_err(|error| {
        let fault = faults.iter().find(|(kind, _)| error.kinds().contains(*kind));
        NotationError::Impossible(fault.map_or("it is not standard chess", |(_, text)| text))
    })?;
    // One side's impossible right is a slip, as when a rook has moved. Both sides' are Chess960.
    let lost = set_up(CastlingMode::Chess960).map_or(Bitboard::EMPTY, |shuffled| {
        shuffled.castles().castling_rights() & !position.castles().castling_rights()
    });
    let both_lose =
        Color::ALL.iter().all(|&color| lost.intersects(position.board().by_color(color)));
    if both_lose { Err(NotationError::NeedsChess960) } else { Ok(position) }
}

/// Reads SAN, long algebraic notation or coordinates. Marks for captures, checks and comment are
/// ignored, as long as only one legal move fits.
pub(crate) fn read_move(position: &Chess, text: &str) -> Result<Move, NotationError> {
    let bare = text.trim_end_matches(['+', '#', '!', '?', '.', ',']);
    if let Some(exact) = bare.parse::<San>().ok().and_then(|san| san.to_move(position).ok()) {
        return Ok(exact);
    }
    let bare = bare.strip_suffix("e.p").or(bare.strip_suffix("ep")).unwrap_or(bare);
    // A code page's dash reads as U+FFFD. Before a square, that is a lost figurine instead.
    if bare.starts_with('\u{fffd}') {
        return Err(NotationError::IllegalMove(excerpt(text)));
    }
    let plain: String =
        bare.chars().filter(|c| !"x:-–—−\u{fffd}=()/".contains(*c)).map(letter_of).collect();
    if let Some(exact) = plain.parse::<UciMove>().ok().and_then(|uci| uci.to_move(position).ok()) {
        return Ok(exact);
    }
    let legal = position.legal_moves();
    let mut fitting = legal.iter().filter(|&&candidate| is_spelled(candidate, &plain));
    match (fitting.next(), fitting.next()) {
        (Some(&only), None) => Ok(only),
        (None, _) => Err(NotationError::IllegalMove(excerpt(text))),
        _ => Err(NotationError::AmbiguousMove(excerpt(text))),
    }
}

fn letter_of(symbol: char) -> char {
    let figurine = "♔♕♖♗♘♚♛♜♝♞".chars().zip("KQRBNKQRBN".chars()).find(|pair| pair.0 == symbol);
    figurine.map_or(symbol, |pair| pair.1)
}

fn is_spelled(candidate: Move, plain: &str) -> bool {
    if let Some(side) = candidate.castling_side() {
        let length = if side == CastlingSide::KingSide { 2 } else { 3 };
        return plain.len() == length && plain.chars().all(|c| "Oo0".contains(c));
    }
    let origin = || {
        let rest = match candidate.promotion() {
            Some(role) => plain.strip_suffix([role.char(), role.upper_char()])?,
            None => plain,
        };
        let rest = rest.strip_suffix(&candidate.to().to_string())?;
        match candidate.role() {
            Role::Pawn => Some(rest.strip_prefix('P').unwrap_or(rest)),
            role => rest.strip_prefix(role.upper_char()),
        }
    };
    match (origin(), candidate.from()) {
        // `d5` is a push, whatever else is omitted.
        (Some(""), _) => candidate.role() != Role::Pawn || !candidate.is_capture(),
        (Some(origin), Some(from)) => from.to_string().contains(origin),
        _ => false,
    }
}

/// The legal move that an engine means by `text`, in exactly the notation of `mode`.
pub(crate) fn read_engine_move(position: &Chess, text: &str, mode: CastlingMode) -> Option<Move> {
    let written: UciMove = text.parse().ok()?;
    written.to_move(position).ok().filter(|played| played.to_uci(mode) == written)
}

pub(crate) fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

/// The `position` command for a game that starts here. Chess960 rights are named by their files.
pub(crate) fn position_command(position: &Chess, mode: CastlingMode) -> String {
    let mut fields: Vec<_> = fen(position).split(' ').map(str::to_owned).collect();
    let castles = position.castles();
    if mode.is_chess960() && castles.any() {
        let letter = |color: Color, side| {
            let file = castles.rook(color, side)?.file();
            Some(color.fold_wb(file.upper_char(), file.char()))
        };
        let rights = Color::ALL.map(|color| CastlingSide::ALL.map(|side| letter(color, side)));
        fields[2] = rights.into_iter().flatten().flatten().collect();
    } else if is_start(position) {
        return "position startpos".to_owned();
    }
    format!("position fen {}", fields.join(" "))
}

pub(crate) fn is_start(position: &Chess) -> bool {
    *position == Chess::default() && position.halfmoves() == 0 && position.fullmoves().get() == 1
}

/// Enough of somebody's text to recognise it by, fit to be printed.
pub(crate) fn excerpt(text: &str) -> String {
    text.chars().take(40).map(|c| if c.is_control() { '?' } else { c }).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(text: &str) -> Result<(String, &str), NotationError> {
        read_position(text, CastlingMode::Standard).map(|(position, rest)| (fen(&position), rest))
    }

    #[test]
    fn a_stale_castling_right_is_dropped() {
        let board = "r2k3r/p1ppqpb1/bn2pQp1/3PN3/1p2P3/2N4p/PPPBBPPP/R3K1R1";
        assert_eq!(position(&format!("{board} b Qkq -")).unwrap().0, format!("{board} b Q - 0 1"));
    }

    #[test]
    fn faults_are_named() {
        let fault = |text| position(text).unwrap_err().to_string();
        assert!(fault("4k3/8/8/8/8/8/8/8 w - - 0 1").contains("king is missing"));
        assert!(fault("rnk2bnr/p3p2p/5p2/1BQP2pP/3PP3/5PB1/PP5P/RN2K1NR w").contains("in check"));
        assert!(fault("r3k3/8/8/8/8/8/8/4K3 w qX - 0 1").contains("castling"));
        assert!(fault("bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf -").contains("960"));
    }

    #[test]
    fn loose_moves_are_read_when_only_one_fits() {
        let text = "6k1/1P4p1/8/3p4/4P3/8/6R1/RN2K2R w K - 0 1";
        let (position, _) = read_position(text, CastlingMode::Standard).unwrap();
        let read = |text| read_move(&position, text).map(|m| m.to_uci(CastlingMode::Standard));
        let spellings = [
            ("Rg7", "g2g7"),
            ("b1c3", "b1c3"),
            ("Nb1-c3!", "b1c3"),
            ("♘c3", "b1c3"),
            ("0-0", "e1g1"),
            ("0\u{fffd}0", "e1g1"),
            ("ed5", "e4d5"),
            ("b8Q+", "b7b8q"),
        ];
        for (text, expected) in spellings {
            assert_eq!(read(text).unwrap().to_string(), expected);
        }
        assert_eq!(read("Rg1"), Err(NotationError::AmbiguousMove("Rg1".to_owned())));
        assert_eq!(read("d5"), Err(NotationError::IllegalMove("d5".to_owned())));
    }
}
