//! Positions and moves as people write them in books and suites.

use shakmaty::fen::Fen;
use shakmaty::san::San;
use shakmaty::uci::UciMove;
use shakmaty::{
    Bitboard, CastlingMode, CastlingSide, Chess, Color, EnPassantMode, Move, Position,
    PositionError, PositionErrorKinds, Role, Square,
};

/// Text that is no playable position or move.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum NotationError {
    #[error("no position: {0}")]
    Syntax(String),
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
    let mut rest = text.trim_start_matches(['"', ' ', '\t']);
    if let Some(after) = rest.strip_prefix("startpos").filter(|after| begins_operation(after)) {
        return Ok((Chess::default(), after));
    }
    let mut take = |fits: fn(&str) -> bool| {
        let start = rest.trim_start();
        let end = start.find(|c: char| c.is_whitespace() || ";,\"".contains(c));
        let (field, after) = start.split_at(end.unwrap_or(start.len()));
        let field = if matches!(field, "–" | "—") { "-" } else { field };
        (!field.is_empty() && fits(field)).then(|| {
            rest = after;
            field
        })
    };
    let syntax = |problem: &str| NotationError::Syntax(problem.to_owned());
    let board = take(|field| field.contains('/')).ok_or_else(|| syntax("no board"))?;
    let turn = take(|field| matches!(field, "w" | "b" | "W" | "B"));
    let turn = turn.ok_or_else(|| syntax("no side to move"))?.to_ascii_lowercase();
    let castling = take(is_castling_field);
    let en_passant = take(|field| field == "-" || field.parse::<Square>().is_ok());
    let is_count = |field: &str| field.bytes().all(|byte| byte.is_ascii_digit());
    let (halfmoves, fullmoves) = (take(is_count), take(is_count));
    if en_passant.is_none() && halfmoves.is_none() && !begins_operation(rest) {
        return Err(syntax("bad castling or en passant field"));
    }
    let fen = [
        board,
        &turn,
        castling.unwrap_or("-"),
        en_passant.unwrap_or("-"),
        halfmoves.or_else(|| operand(rest, "hmvc")).unwrap_or("0"),
        fullmoves.or_else(|| operand(rest, "fmvn")).unwrap_or("1"),
    ];
    let fen: Fen = fen.join(" ").parse().map_err(|error| syntax(&format!("{error}")))?;
    Ok((validate(fen, mode)?, rest.strip_prefix('"').unwrap_or(rest)))
}

fn is_castling_field(field: &str) -> bool {
    field == "-" || field.len() <= 4 && field.chars().all(|c| "KQkqABCDEFGHabcdefgh".contains(c))
}

/// Tells omitted fields from mistyped ones, which must not pass as "no castling".
fn begins_operation(rest: &str) -> bool {
    let rest = rest.trim_start();
    rest.is_empty()
        || [";", ",", "\"", "bm ", "am ", "dm ", "id "].iter().any(|s| rest.starts_with(s))
}

fn operand<'a>(operations: &'a str, opcode: &str) -> Option<&'a str> {
    operations.split(';').find_map(|operation| operation.trim().strip_prefix(opcode)).map(str::trim)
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
    let plain: String =
        bare.chars().filter(|c| !"x:-–—−=()/".contains(*c)).map(letter_of).collect();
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
    fn positions_keep_their_counters_and_leave_the_rest() {
        let read = |fen: &str, rest| Ok((fen.to_owned(), rest));
        let counted = "4k3/8/8/8/8/8/8/3K4 b - - 12 13";
        assert_eq!(position("4k3/8/8/8/8/8/8/3K4 b – - 12 13;"), read(counted, ";"));
        let operations = " hmvc 12; fmvn 13;";
        assert_eq!(position(&format!("4k3/8/8/8/8/8/8/3K4 b - -{operations}")).unwrap().0, counted);
        assert_eq!(position("4k3/8/8/8/8/8/8/3K4\tw"), read("4k3/8/8/8/8/8/8/3K4 w - - 0 1", ""));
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
