//! One pass over a ply, which gathers those of its children that lie in a span.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use plyometer_movegen::cpu::{Cpu, Path};
use plyometer_movegen::{Color, GenType, MoveList, with_cpu};
use rayon::ThreadPool;

use super::set::{Entry, Filler, Full, Set};
use super::span::{Family, Span, hash};
use super::store::Chunk;
use crate::exact::Error;

pub struct Gathering<'a> {
    /// The parents' side to move.
    pub turn: Color,
    pub span: Span,
    pub set: &'a Set,
    pub stop: &'a AtomicBool,
}

impl Gathering<'_> {
    /// Fills the set from the `parents`, and says whether all their children found room.
    pub fn run(
        &self,
        threads: &ThreadPool,
        parents: impl Iterator<Item = Result<Chunk, plyometer_files::Error>> + Send,
    ) -> Result<bool, Error> {
        let (parents, is_full) = (Mutex::new(parents), AtomicBool::new(false));
        let work = |_: rayon::BroadcastContext| {
            let (mut filler, next) = (self.set.filler(), || parents.lock().next());
            while !is_full.load(Relaxed)
                && let Some(chunk) = next().transpose()?
            {
                if self.stop.load(Relaxed) {
                    return Err(Error::Stopped);
                }
                let added = with_cpu!(Path::best(), cpu => self.expand(cpu, &chunk, &mut filler));
                is_full.fetch_or(added.is_err(), Relaxed);
            }
            is_full.fetch_or(filler.finish().is_err(), Relaxed);
            Ok(())
        };
        threads.broadcast(work).into_iter().collect::<Result<(), _>>()?;
        Ok(!is_full.into_inner())
    }

    fn expand(&self, cpu: impl Cpu, parents: &Chunk, filler: &mut Filler) -> Result<(), Full> {
        cpu.run(
            #[inline(always)]
            || {
                for Entry { board, paths } in parents.entries() {
                    let (parent, mut moves) = (board.unpack(self.turn), MoveList::new());
                    let wanted = match self.span.touches(Family::of(parent.side(!self.turn))) {
                        true => GenType::All,
                        false => GenType::Noisy,
                    };
                    parent.for_each_move(cpu, wanted, |mv| moves.push(mv));
                    for &mv in &moves {
                        let child = parent.after(mv);
                        let (family, board) = (Family::of(child.side(!self.turn)), child.pack());
                        if self.span.touches(family) && self.span.holds(family, hash(&board)) {
                            filler.add(Entry { board, paths }, hash(&board))?;
                        }
                    }
                }
                Ok(())
            },
        )
    }
}
