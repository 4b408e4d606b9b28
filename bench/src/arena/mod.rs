//! Plays UCI engines against each other, with shakmaty as referee.
