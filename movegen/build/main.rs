//! Writes the slider attack tables, so that the program needs no time to set them up.

mod magics;

use std::fmt::Write;
use std::{env, fs, path::Path};

type Steps = [(i32, i32); 4];

const DIAGONAL: Steps = [(1, 1), (1, -1), (-1, 1), (-1, -1)];
const STRAIGHT: Steps = [(1, 0), (0, 1), (-1, 0), (0, -1)];

fn ray(square: i32, (file_step, rank_step): (i32, i32)) -> Vec<u64> {
    (1..)
        .map(|distance| (square % 8 + distance * file_step, square / 8 + distance * rank_step))
        .take_while(|(file, rank)| (0..8).contains(file) && (0..8).contains(rank))
        .map(|(file, rank)| 1 << (rank * 8 + file))
        .collect()
}

fn attacks(rays: &[Vec<u64>], occupied: u64) -> u64 {
    let mut attacked = 0;
    for ray in rays {
        let blocker = ray.iter().position(|square| square & occupied != 0);
        attacked |= ray[..blocker.map_or(ray.len(), |index| index + 1)].iter().sum::<u64>();
    }
    attacked
}

/// PEXT: the `bits` that are in `mask`, side by side.
fn extract(bits: u64, mask: u64) -> u16 {
    let places = (0..64).rev().filter(|place| mask >> place & 1 != 0);
    places.fold(0, |packed, place| packed << 1 | (bits >> place & 1) as u16)
}

fn main() {
    let mut source = String::new();
    let (mut by_magic, mut by_pext) = (Vec::<u64>::new(), Vec::<u16>::new());
    let sliders = [
        ("DIAGONAL", DIAGONAL, magics::DIAGONAL_MAGICS),
        ("STRAIGHT", STRAIGHT, magics::STRAIGHT_MAGICS),
    ];
    for (name, steps, magics) in sliders {
        writeln!(source, "static {name}: [Lookup; 64] = [").unwrap();
        for (square, magic) in (0..).zip(magics) {
            let rays = steps.map(|step| ray(square, step));
            // The last square of a ray blocks nothing.
            let mask: u64 = rays.iter().flat_map(|ray| ray.iter().rev().skip(1)).sum();
            let reach: u64 = rays.iter().flatten().sum();
            let (offset, shift) = (by_magic.len(), mask.count_zeros());
            by_magic.resize(offset + (1 << mask.count_ones()), 0);
            let mut occupied = 0u64;
            while by_pext.len() < by_magic.len() {
                let attacked = attacks(&rays, occupied);
                let slot = &mut by_magic[offset + (occupied.wrapping_mul(magic) >> shift) as usize];
                assert!(*slot == 0 || *slot == attacked, "{name} magic {square} collides");
                *slot = attacked;
                by_pext.push(extract(attacked, reach));
                occupied = occupied.wrapping_sub(mask) & mask;
            }
            let fields = format!("mask: {mask}, magic: {magic}, offset: {offset}, shift: {shift}");
            writeln!(source, "Lookup {{ {fields}, reach: {reach} }},").unwrap();
        }
        writeln!(source, "];").unwrap();
    }
    let length = by_magic.len();
    writeln!(source, "static BY_MAGIC: [u64; {length}] = {by_magic:?};").unwrap();
    writeln!(source, "#[cfg(target_arch = \"x86_64\")]").unwrap();
    writeln!(source, "static BY_PEXT: [u16; {length}] = {by_pext:?};").unwrap();

    let folder = env::var_os("OUT_DIR").expect("cargo sets OUT_DIR");
    fs::write(Path::new(&folder).join("sliders.rs"), source).expect("OUT_DIR is writable");
    println!("cargo::rerun-if-changed=build");
}
