//! The generator against shakmaty and against itself, on every CPU path.

use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{
    Bitboard, Black, Color, GenType, Move, MoveKind, Mover, Position, Role, Square, TableMemory,
    Variant, White, with_cpu,
};
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Random;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position as _};

/// A back rank with the king between the rooks. Sparse ones make castling frequent.
fn random_back_rank(random: &mut Random) -> String {
    let mut pieces = *[b"rrrnnbbq", b"rrr1111q", b"rrr11111"].choose(random).copied().unwrap();
    pieces.shuffle(random);
    *pieces.iter_mut().filter(|piece| **piece == b'r').nth(1).unwrap() = b'k';
    String::from_utf8(pieces.to_vec()).unwrap()
}

/// Calls `check` on each position of seeded random double Chess960 games, beside shakmaty's.
fn for_random_positions(games: u64, mut check: impl FnMut(&Position, &Chess)) {
    for seed in 0..games {
        let random = &mut Random::seed_from_u64(seed);
        let (black, white) = (random_back_rank(random), random_back_rank(random).to_uppercase());
        let pawns = *["pppppppp", "1p1p1p1p", "8"].choose(random).unwrap();
        let fen = format!("{black}/{pawns}/8/8/8/8/{}/{white} w KQkq - 0 1", pawns.to_uppercase());
        let Ok(mut ours) = Position::from_fen(&fen, Variant::Chess960) else { continue };
        let theirs = fen.parse::<Fen>().unwrap().into_position(CastlingMode::Chess960);
        let mut theirs: Chess = match theirs {
            Ok(position) => position,
            Err(error) => error.ignore_too_much_material().unwrap(),
        };
        for _ in 0..random.random_range(10..250) {
            check(&ours, &theirs);
            let Some(&mv) = ours.legal_moves().choose(random) else { break };
            let uci: UciMove = mv.uci(Variant::Chess960).to_string().parse().unwrap();
            theirs.play_unchecked(uci.to_move(&theirs).unwrap());
            ours.play(mv);
        }
    }
}

fn moves_on(cpu: impl Cpu, position: &Position, gen_type: GenType) -> Vec<Move> {
    let mut moves = Vec::new();
    cpu.run(|| position.for_each_move(cpu, gen_type, |mv| moves.push(mv)));
    moves
}

fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<_> = items.into_iter().collect();
    items.sort();
    items
}

#[test]
fn random_games_agree_with_shakmaty_on_every_path() {
    let mut kinds_seen = std::collections::HashSet::new();
    for_random_positions(600, |ours, theirs| {
        let fen = ours.fen(Variant::Chess960);
        let their_fen = Fen::from_position(theirs, EnPassantMode::Legal).to_string();
        assert_eq!(Position::from_fen(&their_fen, Variant::Chess960).as_ref(), Ok(ours), "{fen}");
        assert_eq!(Position::from_fen(&fen, Variant::Standard).as_ref(), Ok(ours));
        assert_eq!(ours.is_check(), theirs.is_check(), "{fen}");
        assert_eq!(ours.has_insufficient_material(), theirs.is_insufficient_material(), "{fen}");

        let their_moves = theirs.legal_moves();
        let expected = sorted(their_moves.iter().map(|&mv| UciMove::from_chess960(mv).to_string()));
        for path in Path::available() {
            let moves = with_cpu!(path, cpu => moves_on(cpu, ours, GenType::All));
            let names = moves.iter().map(|mv| mv.uci(Variant::Chess960).to_string());
            assert_eq!(sorted(names), expected, "{fen} on {path:?}");
            assert_eq!(with_cpu!(path, cpu => ours.board().count_moves(cpu)), moves.len() as u32);
            kinds_seen.extend(moves.iter().map(|mv| mv.kind()));
        }
    });
    assert_eq!(kinds_seen.len(), 8);
}

#[test]
fn noisy_and_quiet_moves_partition_the_legal_ones() {
    for_random_positions(200, |position, _| {
        let (noisy, quiet): (Vec<_>, Vec<_>) =
            position.legal_moves().iter().partition(|&&mv| position.is_noisy(mv));
        with_cpu!(Path::best(), cpu => {
            assert_eq!(sorted(moves_on(cpu, position, GenType::Noisy)), sorted(noisy));
            assert_eq!(sorted(moves_on(cpu, position, GenType::Quiet)), sorted(quiet));
        });
    });
}

#[test]
fn the_legality_test_accepts_exactly_the_generated_moves() {
    for_random_positions(80, |position, _| {
        let every_move = (0..=u16::MAX).filter_map(Move::from_bits);
        let accepted: Vec<_> = with_cpu!(Path::best(), cpu => every_move.filter(|&mv| position.is_legal(cpu, mv)).collect());
        assert_eq!(accepted, sorted(position.legal_moves()), "{}", position.fen(Variant::Chess960));
    });
}

#[test]
fn specialised_move_making_equals_the_general() {
    for_random_positions(200, |position, _| {
        for mv in position.legal_moves() {
            let (from, to) = (mv.from(), mv.to());
            let mover = match position.mover(mv).role() {
                Role::Pawn => Mover::Pawn,
                Role::Knight => Mover::Knight,
                Role::King => Mover::King,
                _ if from.file() == to.file() || from.rank() == to.rank() => Mover::Straight,
                _ => Mover::Diagonal,
            };
            let specialised = match position.turn() {
                Color::White => position.board().after_as::<White>(mover, mv),
                Color::Black => position.board().after_as::<Black>(mover, mv),
            };
            assert_eq!(specialised, position.board().after(mv));
            assert_eq!(position.board().parse_move(&mv.uci(Variant::Standard).to_string()), Ok(mv));
        }
    });
}

#[test]
fn slider_lookups_agree_with_shakmaty() {
    let mut random = Random::seed_from_u64(1);
    for index in 0..64 * 2000 {
        let (square, occupied) =
            (Square::from_index(index), random.random::<u64>() & random.random::<u64>());
        let (their_square, theirs) =
            (shakmaty::Square::new(square.index() as u32), occupied.into());
        for path in Path::available() {
            with_cpu!(path, cpu => {
                let diagonal = cpu.bishop_attacks(square, Bitboard(occupied));
                assert_eq!(diagonal.0, shakmaty::attacks::bishop_attacks(their_square, theirs).0);
                let straight = cpu.rook_attacks(square, Bitboard(occupied));
                assert_eq!(straight.0, shakmaty::attacks::rook_attacks(their_square, theirs).0);
            });
        }
    }
}

fn standard(fen: &str) -> Position {
    Position::from_fen(fen, Variant::Standard).unwrap()
}

#[test]
fn awkward_positions_have_their_known_move_counts() {
    for (fen, count) in [
        ("3Q4/1Q4Q1/4Q3/2Q4R/Q4Q2/3Q4/1Q4Rp/1K1BBNNk w - -", 218),
        ("QQQQQQBk/Q6B/Q6Q/Q6Q/Q6Q/Q6Q/Q6Q/KQQQQQQQ w - - 0 1", 265),
        ("r2k3r/p1ppqpb1/bn2pQp1/3PN3/1p2P3/2N4p/PPPBBPPP/R3K1R1 b Qkq - 0 1", 33),
        ("r2q1rk1/pp1bbppp/4p3/P1p1P3/4P3/1P4P1/1BpQ1PBP/R4RK1 b - - 0 14", 33),
    ] {
        assert_eq!(standard(fen).legal_moves().len(), count, "{fen}");
    }
}

#[test]
fn a_rook_that_shields_its_king_cannot_castle() {
    let position =
        Position::from_fen("4k3/8/8/8/8/8/8/qR2K3 w B - 0 1", Variant::Chess960).unwrap();
    assert!(position.legal_moves().iter().all(|mv| mv.kind() != MoveKind::Castle));
}

#[test]
fn an_illegal_en_passant_capture_leaves_no_trace_in_the_key() {
    let before = standard("6k1/1p2p1rp/rP1pR3/2pP1pP1/p1P2P1P/R5K1/8/8 b - - 0 1");
    let after = before.after(before.board().parse_move("h7h5").unwrap());
    assert_eq!(after.board().en_passant(), None);
    assert_eq!(after, standard("6k1/1p2p1r1/rP1pR3/2pP1pPp/p1P2P1P/R5K1/8/8 w - h6 0 2"));

    let legal = standard("4k3/8/8/3pP3/8/8/8/4K3 w - d6");
    assert_ne!(legal.key(), standard("4k3/8/8/3pP3/8/8/8/4K3 w - -").key());
}

#[test]
fn bad_fens_are_refused_with_their_cause() {
    for (fen, cause) in [
        ("", "empty"),
        ("4k3/8/8/8/8/8/8/8 w - - 0 1", "White has no king"),
        ("4k3/8/8/8/8/8/8/KK6", "White has more than one king"),
        ("8/pp5p/kqp5/2P1Br2/5Pb1/P1NQ4/1P4PP/2K2BbR w - - 0 1", "Black is in check"),
        ("rnk2bnr/p3p2p/5p2/1BQP2pP/3PP3/5PB1/PP5P/RN2K1NR w", "Black is in check"),
        ("8/8/8/8/8/8/8/Kk6 w", "Black is in check"),
        ("4k3/8/8/8/8/8/8/P3K3", "a1"),
        ("4k3/8/8/8/8/8/4K3", "7 ranks"),
        ("4k4/8/8/8/8/8/8/4K3", "rank 8"),
        ("4k3/8/8/8/8/8/8/4K2é", "`é` is not a piece"),
        ("4k3/8/8/8/8/8/8/4K3 x", "side to move"),
        ("4k3/8/8/8/8/8/8/4K3 w Z", "castling"),
        ("4k3/8/8/8/8/8/8/4K3 w - e9", "en-passant"),
        ("4k3/8/8/8/8/8/8/4K3 w - - -1", "halfmove"),
        ("4k3/8/8/8/8/8/8/4K3 w - - 0 1 e2e4", "six fields"),
    ] {
        let error = Position::from_fen(fen, Variant::Standard).unwrap_err().to_string();
        assert!(error.contains(cause), "{fen}: {error}");
    }
}

#[test]
fn table_memory_is_zeroed_and_absurd_sizes_are_errors() {
    let memory = TableMemory::new(1).unwrap();
    assert_eq!(memory.len(), (1 << 20) / 8);
    assert!(memory.iter().all(|word| word.load(std::sync::atomic::Ordering::Relaxed) == 0));
    assert!(TableMemory::new(usize::MAX).is_err());
}
