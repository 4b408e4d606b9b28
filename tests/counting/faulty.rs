//! A mailbox move generator with faults to order. This test executable, run again, serves it as a
//! UCI engine or a perftree script.

use std::time::Duration;
use std::{env, io, process, thread};

use plyometer_movegen::Square;

/// The environment variable that names the fault to plant.
pub const FAULT: &str = "PLANTED_FAULT";

type Step = (i32, i32);

const DIAGONAL: [Step; 4] = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
const STRAIGHT: [Step; 4] = [(1, 0), (0, 1), (-1, 0), (0, -1)];
const JUMPS: [Step; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
/// Each right's letter, king square and rook square.
const RIGHTS: [(char, usize, usize); 4] = [('K', 4, 7), ('Q', 4, 0), ('k', 60, 63), ('q', 60, 56)];

/// The command that runs `engine` or `script` below.
pub fn command(role: &str) -> String {
    let program = env::current_exe().unwrap().to_str().unwrap().replace('\\', "/");
    let command = format!("'{program}' --exact faulty::{role} --ignored --nocapture --quiet");
    shell_words::quote(&command).into_owned()
}

#[test]
#[ignore = "other tests run it as their engine"]
fn engine() {
    let Ok(fault) = env::var(FAULT) else { return };
    let (fault, mut board) = (&*fault.leak(), None::<Board>);
    for line in io::stdin().lines().map(Result::unwrap) {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["uci"] => println!("uciok"),
            ["quit"] => process::exit(0),
            ["isready"] => println!("readyok"),
            ["position", "fen", ref rest @ ..] => board = Some(Board::set_up(rest, fault)),
            ["go", ..] if fault == "searches" => println!("bestmove e2e4"),
            ["go", "perft", depth] if fault.ends_with("in-a-thread") => {
                let depth = depth.to_owned();
                thread::spawn(move || board.unwrap().divide(&depth, ": ", ""));
            }
            ["go", "perft", depth] => board.unwrap().divide(depth, ": ", "Nodes searched: "),
            _ => {}
        }
    }
}

#[test]
#[ignore = "other tests run it as their script"]
fn script() {
    let Ok(fault) = env::var(FAULT) else { return };
    let arguments: Vec<_> = env::args().skip_while(|word| word != "--quiet").skip(1).collect();
    let words: Vec<_> = arguments[1..].iter().flat_map(|text| text.split(' ')).collect();
    Board::set_up(&words, &fault).divide(&arguments[0], " ", "");
    process::exit(0);
}

#[derive(Clone, Copy)]
struct Move {
    from: usize,
    to: usize,
    promotion: Option<char>,
}

impl Move {
    fn name(self) -> String {
        let (from, to) = (Square::from_index(self.from), Square::from_index(self.to));
        format!("{from}{to}{}", String::from_iter(self.promotion))
    }
}

#[derive(Clone, Copy)]
struct Board<'a> {
    fault: &'a str,
    squares: [Option<char>; 64],
    is_whites_turn: bool,
    rights: [bool; 4],
    passed: Option<usize>,
}

fn travel(square: usize, (files, ranks): Step) -> Option<usize> {
    let (file, rank) = (square as i32 % 8 + files, square as i32 / 8 + ranks);
    ((0..8).contains(&file) && (0..8).contains(&rank)).then(|| (rank * 8 + file) as usize)
}

impl<'a> Board<'a> {
    /// `words` are a FEN's six fields, then moves.
    fn set_up(words: &[&str], fault: &'a str) -> Self {
        let letters = words[0].rsplit('/').flat_map(str::chars);
        let expand = |c: char| c.to_digit(10).map_or(vec![Some(c)], |run| vec![None; run as usize]);
        let mut board = Self {
            fault,
            squares: letters.flat_map(expand).collect::<Vec<_>>().try_into().unwrap(),
            is_whites_turn: words[1] == "w",
            rights: RIGHTS.map(|(letter, ..)| words[2].contains(letter)),
            passed: Square::from_name(words[3]).map(Square::index),
        };
        for &name in words[6..].iter().filter(|&&word| word != "moves") {
            board = board.after(board.moves().into_iter().find(|mv| mv.name() == name).unwrap());
        }
        board
    }

    fn divide(self, depth: &str, separator: &str, label: &str) {
        let (plies, mut total) = (depth.parse::<u32>().unwrap(), 0);
        for mv in self.moves() {
            let leaves = self.after(mv).perft(plies - 1);
            println!("{}{separator}{leaves}", mv.name());
            total += leaves;
        }
        if self.fault.starts_with("no-total") {
            return;
        }
        println!(
            "\n{label}{}",
            if self.fault == "narrow-total" { total as i8 as i64 } else { total }
        );
    }

    fn perft(mut self, plies: u32) -> i64 {
        if plies == 0 {
            return 1;
        }
        let (moves, mut leaves) = (self.moves(), 0);
        for &mv in &moves {
            let child = self.after(mv);
            leaves += child.perft(plies - 1);
            if self.fault == "undo-loses-rights" {
                self.rights = child.rights;
            }
        }
        if moves.is_empty() && self.fault == "ended-game-is-a-leaf" { 1 } else { leaves }
    }

    fn is_ours(&self, square: usize) -> bool {
        self.squares[square].is_some_and(|piece| piece.is_uppercase() == self.is_whites_turn)
    }

    fn role(&self, square: usize) -> Option<char> {
        self.squares[square].map(|piece| piece.to_ascii_lowercase())
    }

    /// The squares that the piece on `from` attacks.
    fn reach(&self, from: usize) -> Vec<usize> {
        let forward = if self.squares[from] == Some('P') { 1 } else { -1 };
        let (steps, range) = match self.role(from) {
            None => return Vec::new(),
            Some('p') => (vec![(-1, forward), (1, forward)], 1),
            Some('n') => (JUMPS.to_vec(), 1),
            Some('b') => (DIAGONAL.to_vec(), 7),
            Some('r') => (STRAIGHT.to_vec(), 7),
            Some(role) => ([DIAGONAL, STRAIGHT].concat(), if role == 'q' { 7 } else { 1 }),
        };
        let mut reached = Vec::new();
        for (files, ranks) in steps {
            for to in (1..=range).map_while(|far| travel(from, (files * far, ranks * far))) {
                reached.push(to);
                if self.squares[to].is_some() {
                    break;
                }
            }
        }
        reached
    }

    fn is_attacked(&self, square: usize) -> bool {
        (0..64).any(|from| !self.is_ours(from) && self.reach(from).contains(&square))
    }

    fn moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        for from in (0..64).filter(|&from| self.is_ours(from)) {
            let (targets, mut promotions) = match self.role(from) {
                Some('p') => (self.pawn_targets(from), "qrbn"),
                Some('k') => ([self.reach(from), self.castling_targets(from)].concat(), ""),
                _ => (self.reach(from), ""),
            };
            if self.fault.ends_with("queens-only") {
                promotions = promotions.trim_end_matches(['r', 'b', 'n']);
            }
            for to in targets.into_iter().filter(|&to| !self.is_ours(to)) {
                if promotions.is_empty() || (8..56).contains(&to) {
                    moves.push(Move { from, to, promotion: None });
                } else {
                    moves.extend(promotions.chars().map(|role| Move {
                        from,
                        to,
                        promotion: Some(role),
                    }));
                }
            }
        }
        moves.retain(|&mv| self.is_safe(mv));
        moves
    }

    fn pawn_targets(&self, from: usize) -> Vec<usize> {
        let (forward, home) = if self.is_whites_turn { (1, 1) } else { (-1, 6) };
        let mut targets = self.reach(from);
        if self.fault == "captures-wrap" && from % 8 == 7 {
            targets.extend(travel(from, (-7, 2 * forward)));
        }
        targets.retain(|&to| self.squares[to].is_some() || Some(to) == self.passed);
        let step = |ranks| travel(from, (0, ranks)).filter(|&to| self.squares[to].is_none());
        targets.extend(step(forward));
        if from / 8 == home && (step(forward).is_some() || self.fault == "double-step-jumps") {
            targets.extend(step(2 * forward));
        }
        targets
    }

    fn castling_targets(&self, from: usize) -> Vec<usize> {
        let rights =
            RIGHTS.iter().zip(self.rights).filter(|&(right, held)| held && right.1 == from);
        let castle = |(&(_, king, rook), _): (&(char, usize, usize), bool)| {
            let mut between = king.min(rook) + 1..king.max(rook);
            let to = if rook > king { king + 2 } else { king - 2 };
            let guarded = match self.fault {
                "castles-across-attack" => vec![king],
                "castles-out-of-check" => vec![(king + to) / 2],
                "guards-rook-path" => between.clone().chain([king]).collect(),
                _ => vec![king, (king + to) / 2],
            };
            let is_clear = between.all(|square| self.squares[square].is_none());
            (is_clear && !guarded.iter().any(|&square| self.is_attacked(square))).then_some(to)
        };
        rights.filter_map(castle).collect()
    }

    fn is_safe(&self, mv: Move) -> bool {
        let is_king =
            |board: &Self, square| board.is_ours(square) && board.role(square) == Some('k');
        let next = Self { is_whites_turn: self.is_whites_turn, ..self.after(mv) };
        match self.fault {
            "en-passant-unchecked" if self.is_en_passant(mv) => true,
            "king-shields-itself" if is_king(self, mv.from) => !self.is_attacked(mv.to),
            _ => !(0..64).any(|square| is_king(&next, square) && next.is_attacked(square)),
        }
    }

    fn is_en_passant(&self, mv: Move) -> bool {
        self.role(mv.from) == Some('p') && Some(mv.to) == self.passed && mv.from % 8 != mv.to % 8
    }

    fn after(&self, mv @ Move { from, to, promotion }: Move) -> Self {
        let mut next = Self { is_whites_turn: !self.is_whites_turn, ..*self };
        let promoted =
            promotion.map(|c| if self.is_whites_turn { c.to_ascii_uppercase() } else { c });
        next.squares[to] = promoted.or(next.squares[from].take());
        if self.is_en_passant(mv) {
            match self.fault {
                "crashes" => panic!("no victim on the destination"),
                "hangs" => thread::sleep(Duration::from_secs(600)),
                "en-passant-victim-stays" => {}
                _ => next.squares[from / 8 * 8 + to % 8] = None,
            }
        }
        if self.role(from) == Some('k') && from.abs_diff(to) == 2 {
            let corner = if to > from { from + 3 } else { from - 4 };
            next.squares[(from + to) / 2] = next.squares[corner].take();
        }
        if self.role(from) == Some('p') && from.abs_diff(to) == 16 {
            next.passed = Some((from + to) / 2);
        } else if self.fault != "en-passant-lingers" {
            next.passed = None;
        }
        for (held, (_, king, rook)) in next.rights.iter_mut().zip(RIGHTS) {
            let is_captured = to == rook && self.fault != "captured-rook-castles";
            *held &= from != king && from != rook && !is_captured;
        }
        next
    }
}
