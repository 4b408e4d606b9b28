//! A move in any common notation, legal or not.

use std::ops::Range;
use std::sync::LazyLock;

use plyometer_movegen::cpu::{Cpu, Portable};
use plyometer_movegen::{
    Bitboard, Castle, File, Move, MoveKind, Piece, Rank, Role, Square, attacks,
};
use regex_lite::{Captures, Regex};

use crate::debug::Setup;

const PIECE: &str = "[KQRBNP♔♕♖♗♘♙♚♛♜♝♞♟]";
const LINK: &str = r" *(?:-+>|=>|to|[-xX:,>→])? *";
const PROMOTION: &str = r"(?:[ =/(]*(?P<word>(?i)queen|rook|bishop|knight)|[ =/(]+(?P<apart>(?i)[qrbn])|=?(?P<joined>[A-Za-z]))?";

/// The patterns to try in turn.
static PATTERNS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
    let squares = |square: &str, link: &str| {
        format!(
            "(?:{PIECE}|[kqrbnp])?(?P<from>{square}){link}{PIECE}?(?P<to>{square})(?:ep|{PROMOTION})"
        )
    };
    let san = format!("(?P<piece>{PIECE})?(?P<file>[a-h])?(?P<rank>[1-8])?[x:]?(?P<to>[a-h][1-8])");
    [
        squares("[a-h][1-8]", LINK),
        squares("[A-H][1-8]", LINK),
        "[Oo0]-[Oo0](?P<long>-[Oo0])?|OO(?P<longer>O)?".to_owned(),
        format!("{san}(?:ep|{PROMOTION})"),
        // Squares off the board are worth reporting.
        squares("[a-z][0-9]", ""),
    ]
    .map(|it| Regex::new(&format!(r"(?:^|\W)(?P<all>{it})(?:\W|$)")).expect("the pattern is valid"))
});

/// Whether moves may lack their origin. A lone square in other output is then no move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Coordinates,
    San,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Spelling {
    Coordinates { squares: String, promotion: Option<char> },
    San { role: Role, origins: Bitboard, to: Square, promotion: Option<char> },
    Castling { is_short: bool },
}

impl Spelling {
    /// The one move in `text`, and where it stands.
    pub fn find(text: &str, notation: Notation) -> Option<(Self, Range<usize>)> {
        let [lower, upper, castling, san, off_board] = &*PATTERNS;
        let san = Some(san).filter(|_| notation == Notation::San);
        let mut patterns = [lower, upper, castling].into_iter().chain(san).chain([off_board]);
        let (pattern, found) = patterns.find_map(|it| Some((it, it.captures(text)?)))?;
        let span = found.name("all")?.range();
        let is_one_of_several = found.name("from").is_some() && pattern.is_match(&text[span.end..]);
        (!is_one_of_several).then(|| Some((Self::of(&found)?, span)))?
    }

    fn of(found: &Captures) -> Option<Self> {
        let part = |name| found.name(name).map(|part| part.as_str().to_ascii_lowercase());
        let letter = |name| part(name)?.replace("knight", "n").chars().next();
        let Some(to) = part("to") else {
            return Some(Self::Castling { is_short: part("long").or(part("longer")).is_none() });
        };
        // Elsewhere, a letter after a move is a flag or names the piece.
        let promotion = match to.ends_with(['1', '8']) {
            true => letter("word").or(letter("apart")).or(letter("joined")),
            false => letter("joined").filter(|&letter| "qrbn".contains(letter)),
        };
        if let Some(from) = part("from") {
            return Some(Self::Coordinates { squares: from + &to, promotion });
        }
        let file = File::ALL.into_iter().find(|file| Some(file.letter()) == letter("file"));
        let rank = Rank::ALL.into_iter().find(|rank| Some(rank.digit()) == letter("rank"));
        let origins =
            file.map_or(Bitboard::FULL, File::squares) & rank.map_or(Bitboard::FULL, Rank::squares);
        let role = letter("piece").map_or(Some(Role::Pawn), role_of)?;
        let to = Square::from_name(&to)?;
        let is_push = role == Role::Pawn && file.is_none();
        let origins = if is_push { to.file().squares() } else { origins };
        Some(Self::San { role, origins, to, promotion })
    }

    /// The move in UCI notation, unless it could be any of several or none.
    pub fn name(&self, setup: &Setup) -> Option<String> {
        let (board, us) = (setup.position().board(), setup.position().turn());
        let (squares, promotion) = match *self {
            Self::Coordinates { ref squares, promotion } => (squares.clone(), promotion),
            Self::Castling { is_short } => return Some(castling_name(setup, is_short)),
            Self::San { role, origins, to, promotion } => {
                let origins = origins & board.pieces(us, role);
                (format!("{}{to}", origin(setup, role, origins, to)?), promotion)
            }
        };
        let is_pawn = |from| board.pieces(us, Role::Pawn).contains(from);
        let promotion = promotion.filter(|_| Square::from_name(&squares[..2]).is_some_and(is_pawn));
        if promotion.is_some_and(|letter| Piece::from_letter(letter).is_none()) {
            return None;
        }
        let name = squares + &String::from_iter(promotion);
        // Either way of writing castling will do.
        Some(board.parse_move(&name).map_or(name, |mv| setup.name(mv)))
    }
}

fn role_of(letter: char) -> Option<Role> {
    let figurine = "♔♕♖♗♘♙♚♛♜♝♞♟".chars().zip("kqrbnpkqrbnp".chars()).find(|it| it.0 == letter);
    Piece::from_letter(figurine.map_or(letter, |it| it.1)).map(Piece::role)
}

fn castling_name(setup: &Setup, is_short: bool) -> String {
    let (board, us) = (setup.position().board(), setup.position().turn());
    let king = board.king(us);
    let corner = Square::new(if is_short { File::H } else { File::A }, king.rank());
    let mut rooks = (board.castling_rooks() & board.side(us)).into_iter();
    let rook = rooks.find(|&rook| Castle { king, rook }.is_short() == is_short);
    setup.name(Move::new(king, rook.unwrap_or(corner), MoveKind::Castle))
}

/// The one piece that can go `to` legally, or else the one that could but for the rules.
fn origin(setup: &Setup, role: Role, origins: Bitboard, to: Square) -> Option<Square> {
    let (position, us) = (setup.position(), setup.position().turn());
    let arrives = |mv: &Move| mv.to() == to && mv.kind() != MoveKind::Castle;
    let legal = position.legal_moves().into_iter().filter(arrives);
    let legal = legal.fold(Bitboard::EMPTY, |set, mv| set | mv.from().bitboard());
    let reach = |occupied| match role {
        Role::Pawn => {
            let behind = to.bitboard().shift(-us.forward());
            let further = behind.shift(-us.forward());
            attacks::pawn(!us, to) | behind | further.only_if((behind & origins).is_empty())
        }
        Role::Knight => attacks::knight(to),
        Role::Bishop => Portable.bishop_attacks(to, occupied),
        Role::Rook => Portable.rook_attacks(to, occupied),
        Role::Queen => Portable.bishop_attacks(to, occupied) | Portable.rook_attacks(to, occupied),
        Role::King => attacks::king(to),
    };
    let ever_wider = [legal, reach(position.board().occupied()), reach(Bitboard::EMPTY), origins];
    let fitting = ever_wider.into_iter().map(|set| set & origins).find(|set| set.any())?;
    fitting.first().filter(|_| !fitting.more_than_one())
}
