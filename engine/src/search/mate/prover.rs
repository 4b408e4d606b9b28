//! Depth-first proof-number search (df-pn), with a limit on the attacker's moves.

use std::collections::BinaryHeap;

use plyometer_movegen::cpu::Cpu;
use plyometer_movegen::{Board, GenType, Key, Move, MoveList, Position, Role, attacks};

use super::numbers::Numbers;
use super::table::ProofTable;
use crate::game::{Game, is_fifty_move_draw};
use crate::search::control::{Aborted, Control, Searched};
use crate::search::hunt::mating_move;

// First guesses at the proof number after an attacker's move, for each reply and each flight.
const PROOF_PER_REPLY: u32 = 4;
const PROOF_PER_FLIGHT: u32 = 8;
// And at the disproof number after any move, and after a likely defence.
const DISPROOF: u32 = 4;
const LIKELY_DISPROOF: u32 = 2;

#[derive(Clone, Copy)]
struct Child {
    mv: Move,
    key: Key,
    numbers: Numbers,
}

/// One thread's part in a proof. `moves` is always what the attacker has left.
pub struct Prover<'a, 'b> {
    table: &'a ProofTable,
    control: &'a mut Control<'b>,
    /// The game's positions that would be drawn if they came once more.
    repeated: Vec<Key>,
    /// The children of every node on the path.
    children: Vec<Child>,
    /// What last held off a mate in one.
    killer: Option<Move>,
    /// Makes threads prefer different moves.
    salt: u64,
    /// The node count at which to give up for now.
    pub allowance: u64,
}

impl<'a, 'b> Prover<'a, 'b> {
    pub fn new(
        table: &'a ProofTable,
        control: &'a mut Control<'b>,
        game: &Game,
        salt: u64,
    ) -> Self {
        let keys = [game.earlier_keys(), &[game.position().key()]].concat();
        let is_repeated = |key: &&Key| keys.iter().filter(|other| other == key).count() > 1;
        let repeated = keys.iter().filter(is_repeated).copied().collect();
        Self {
            table,
            control,
            repeated,
            children: Vec::new(),
            killer: None,
            salt,
            allowance: u64::MAX,
        }
    }

    /// Works on whether one of `choices` mates in `moves`. Gives that move and the moves that it needs.
    pub fn prove(
        &mut self,
        cpu: impl Cpu,
        root: &Position,
        choices: &[Move],
        moves: u8,
    ) -> Searched<Option<(Move, u8)>> {
        self.children.clear();
        self.expand::<true>(cpu, root, choices, moves);
        let numbers = self.descend::<true>(cpu, root, 0, moves, Numbers::UNLIMITED)?;
        let wins = self.children.iter().filter(|child| child.numbers.is_proved());
        Ok(wins.min_by_key(|child| child.numbers.moves).map(|child| (child.mv, numbers.moves)))
    }

    /// A line from `position`, where `attack` is proved to mate within `moves`. No defence is
    /// known to last longer than the line, so its length is a proved one.
    pub fn line(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        attack: Move,
        moves: u8,
    ) -> Searched<Vec<Move>> {
        let (position, mut defences) = (position.after(attack), BinaryHeap::new());
        for defence in position.legal_moves() {
            let after = position.after(defence);
            let (answer, length) =
                self.prove(cpu, &after, &after.legal_moves(), moves - 1)?.ok_or(Aborted)?;
            defences.push((2 * usize::from(length) - 1, None, defence, answer));
        }
        // Following a proof may shorten it, and then another defence may be the longest.
        loop {
            match defences.pop() {
                None => return Ok(vec![attack]),
                Some((_, Some(rest), defence, _)) => {
                    return Ok([vec![attack, defence], rest].concat());
                }
                Some((_, None, defence, answer)) => {
                    let rest = self.line(cpu, &position.after(defence), answer, moves - 1)?;
                    defences.push((rest.len(), Some(rest), defence, answer));
                }
            }
        }
    }

    /// Works on a position until one of its numbers reaches its threshold.
    fn search<const ATTACKS: bool>(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        moves: u8,
        thresholds: Numbers,
    ) -> Searched<Numbers> {
        cpu.run(
            #[inline(always)]
            || {
                if ATTACKS && self.mates_at_once(cpu, position.board()) {
                    return Ok(Numbers::proved(1));
                } else if ATTACKS && moves == 1 {
                    return Ok(Numbers::DISPROVED);
                }
                let mut legal = MoveList::new();
                position.for_each_move(
                    cpu,
                    GenType::All,
                    #[inline(always)]
                    |mv| legal.push(mv),
                );
                if !ATTACKS && moves == 1 {
                    return Ok(self.last_defence(cpu, position, &legal));
                }
                let first = self.children.len();
                self.expand::<ATTACKS>(cpu, position, &legal, moves);
                let numbers = self.descend::<ATTACKS>(cpu, position, first, moves, thresholds);
                self.children.truncate(first);
                numbers
            },
        )
    }

    #[inline(always)]
    fn expand<const ATTACKS: bool>(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        legal: &[Move],
        moves: u8,
    ) {
        let (first, left) = (self.children.len(), moves - u8::from(ATTACKS));
        for &mv in legal {
            let child = position.after(mv);
            let key = key_of(&child, left);
            self.table.prefetch(key);
            let numbers = if self.is_drawn(&child) {
                Numbers::DISPROVED
            } else if ATTACKS {
                after_attack(cpu, &child, left)
            } else {
                after_defence(position, mv, &child)
            };
            self.children.push(Child { mv, key, numbers });
        }
        for child in self.children[first..].iter_mut().filter(|child| !child.numbers.is_solved()) {
            match self.table.probe(child.key) {
                Some(known) => child.numbers = known,
                None => child.numbers.proof += (child.key.0.wrapping_mul(self.salt) >> 61) as u32,
            }
        }
        self.control.count_nodes(legal.len() as u64);
    }

    /// Searches the most promising of the children from `first` on, again and again.
    #[inline(always)]
    fn descend<const ATTACKS: bool>(
        &mut self,
        cpu: impl Cpu,
        position: &Position,
        first: usize,
        moves: u8,
        thresholds: Numbers,
    ) -> Searched<Numbers> {
        // From here on `proof` is what the mover wants at zero, as the attacker does.
        let thresholds = thresholds.seen_by(ATTACKS);
        loop {
            let (mut best, mut least, mut second, mut sum) =
                (first, Numbers::INFINITE, Numbers::INFINITE, 0);
            for (index, child) in self.children.iter().enumerate().skip(first) {
                let Numbers { proof, disproof, .. } = child.numbers.seen_by(ATTACKS);
                second = second.min(proof.max(least));
                (best, least) = if proof < least { (index, proof) } else { (best, least) };
                sum += u64::from(disproof);
            }
            if least == 0 || sum == 0 {
                return Ok(self.conclude::<ATTACKS>(first, least == 0));
            }
            let own = Numbers::guess(least, sum.min(Numbers::INFINITE.into()) as u32);
            if own.proof >= thresholds.proof || own.disproof >= thresholds.disproof {
                return Ok(own.seen_by(ATTACKS));
            }
            self.control.count_node()?;
            let nodes_before = self.control.nodes();
            if nodes_before >= self.allowance {
                return Err(Aborted);
            }
            let Child { mv, key, numbers } = self.children[best];
            // The slack over the second best saves switching to and fro.
            let proof = thresholds.proof.min(second + second / 4 + 1);
            let disproof = thresholds.disproof - own.disproof + numbers.seen_by(ATTACKS).disproof;
            let limits = Numbers { proof, disproof, moves: 0 }.seen_by(ATTACKS);
            let child = position.after(mv);
            let numbers = if ATTACKS {
                self.search::<false>(cpu, &child, moves - 1, limits)?
            } else {
                self.search::<true>(cpu, &child, moves, limits)?
            };
            self.table.store(key, numbers, self.control.nodes() - nodes_before);
            self.children[best].numbers = numbers;
        }
    }

    /// The answer, once the mover has a winning move or has none left.
    #[inline(always)]
    fn conclude<const ATTACKS: bool>(&self, first: usize, mover_wins: bool) -> Numbers {
        let proofs = self.children[first..].iter().filter(|child| child.numbers.is_proved());
        let lengths = proofs.map(|child| child.numbers.moves);
        let length = if ATTACKS { lengths.min().map(|moves| moves + 1) } else { lengths.max() };
        length.filter(|_| mover_wins == ATTACKS).map_or(Numbers::DISPROVED, Numbers::proved)
    }

    /// Whether every defence allows mate on the next move.
    #[inline(always)]
    fn last_defence(&mut self, cpu: impl Cpu, position: &Position, legal: &[Move]) -> Numbers {
        let killer = self.killer.filter(|killer| legal.contains(killer));
        for &mv in killer.iter().chain(legal) {
            let child = position.after(mv);
            if self.is_drawn(&child) || !self.mates_at_once(cpu, child.board()) {
                self.killer = Some(mv);
                return Numbers::DISPROVED;
            }
        }
        Numbers::proved(1)
    }

    #[inline(always)]
    fn mates_at_once(&mut self, cpu: impl Cpu, board: &Board) -> bool {
        self.control.count_nodes(4);
        mating_move(cpu, board).is_some()
    }

    #[inline(always)]
    fn is_drawn(&self, position: &Position) -> bool {
        is_fifty_move_draw(position) || self.repeated.contains(&position.key())
    }
}

/// The same position with other moves left is another problem, as it is with another clock if the
/// fifty-move rule is within reach.
#[inline(always)]
fn key_of(position: &Position, moves: u8) -> Key {
    let (clock, moves) = (u64::from(position.halfmove_clock()), u64::from(moves));
    let clock = if clock + 2 * moves >= 100 { clock + 1 } else { 0 };
    Key(position.key().0 ^ (clock << 8 | moves).wrapping_mul(0x9e37_79b9_7f4a_7c15))
}

/// The fewer replies the defender has, and its king above all, the nearer a proof seems.
#[inline(always)]
fn after_attack(cpu: impl Cpu, position: &Position, moves: u8) -> Numbers {
    let board = position.board();
    match board.count_moves(cpu) {
        0 if position.is_check() => Numbers::proved(0),
        0 => Numbers::DISPROVED,
        _ if moves == 0 => Numbers::DISPROVED,
        replies => {
            let king = board.king(board.turn());
            let (mut flights, without_king) = (0, board.occupied() ^ king.bitboard());
            for square in attacks::king(king) & !board.side(board.turn()) {
                flights += u32::from(
                    (board.attackers(cpu, square, without_king) & board.side(!board.turn()))
                        .is_empty(),
                );
            }
            Numbers::guess(PROOF_PER_REPLY * replies + PROOF_PER_FLIGHT * flights, DISPROOF)
        }
    }
}

/// Checks, captures and king moves are the likeliest defences.
#[inline(always)]
fn after_defence(before: &Position, mv: Move, position: &Position) -> Numbers {
    let is_likely =
        position.is_check() || before.is_noisy(mv) || before.mover(mv).role() == Role::King;
    Numbers::guess(PROOF_PER_REPLY, if is_likely { LIKELY_DISPROOF } else { DISPROOF })
}
