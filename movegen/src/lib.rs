//! A legal bitboard move generator for chess and Chess960.
