//! A network's file. docs/training.md gives the layout.

use std::path::Path;
use std::sync::{Arc, LazyLock};

use plyometer_files::{Error, Format};

use super::marks::MARKS;
use super::perspective::{KING_BUCKETS, OUTPUT_BUCKETS, PIECE_SQUARES};
use super::{Network, WdlModel, Width};

const FORMAT: Format = Format { name: "network", version: 3 };

impl Network {
    /// The network that the engine was built with.
    ///
    /// # Panics
    /// If it was built with a file that is not a whole network.
    pub fn built_in() -> Arc<Self> {
        static BUILT_IN: LazyLock<Arc<Network>> = LazyLock::new(|| {
            let (bytes, path) =
                (include_bytes!(env!("EMBEDDED_NETWORK")), Path::new("the built-in network"));
            let network = FORMAT
                .unseal(&bytes[..], path)
                .and_then(|payload| Network::from_payload(&payload, path));
            Arc::new(network.unwrap_or_else(|error| panic!("{error}")))
        });
        Arc::clone(&BUILT_IN)
    }

    /// Reads a network file, and refuses a damaged one.
    pub fn read(path: &Path) -> Result<Self, Error> {
        Self::from_payload(&FORMAT.read(path)?, path)
    }

    /// Writes a network file.
    pub fn write(&self, path: &Path) -> Result<(), Error> {
        let mut bytes = (self.width().get() as u32).to_le_bytes().to_vec();
        bytes.extend(self.output_biases.iter().flat_map(|bias| bias.to_le_bytes()));
        bytes.extend(self.wdl.0.iter().flat_map(|number| number.to_le_bytes()));
        bytes.extend(self.weights().flat_map(i16::to_le_bytes));
        bytes.extend(self.mark_weights().map(i8::cast_unsigned));
        FORMAT.write(path, &bytes)
    }

    /// The versions differ in length at every width, so at most one of them fits.
    fn from_payload(bytes: &[u8], path: &Path) -> Result<Self, Error> {
        let version_1 = || Self::decode(bytes, 1, 1);
        Self::decode(bytes, KING_BUCKETS, OUTPUT_BUCKETS)
            .or_else(version_1)
            .ok_or_else(|| Error::damaged(path, "the weights do not form a network"))
    }

    /// A file with one king bucket or one output bucket has it repeated.
    fn decode(bytes: &[u8], king_buckets: usize, output_buckets: usize) -> Option<Self> {
        let (&width, rest) = bytes.split_first_chunk()?;
        let width = Width::new(u32::from_le_bytes(width) as usize).ok()?;
        let (output_biases, rest) = rest.split_at_checked(4 * output_buckets)?;
        let (wdl, rest) = rest.split_first_chunk::<16>()?;
        let row_bytes = 2 * width.get();
        let (features, rest) = rest.split_at_checked(king_buckets * PIECE_SQUARES * row_bytes)?;
        let (biases, rest) = rest.split_at_checked(row_bytes)?;
        let (outputs, marks) = rest.split_at_checked(2 * output_buckets * row_bytes)?;

        let wdl = WdlModel(std::array::from_fn(|at| f32::from_le_bytes(wdl.as_chunks().0[at])));
        ([0, MARKS * width.get()].contains(&marks.len()) && wdl.is_valid()).then(|| {
            let rows = [
                &features.repeat(KING_BUCKETS / king_buckets),
                biases,
                &outputs.repeat(OUTPUT_BUCKETS / output_buckets),
            ];
            let weights: Vec<_> =
                rows.concat().as_chunks().0.iter().copied().map(i16::from_le_bytes).collect();
            let bias = |output_bucket: usize| {
                i32::from_le_bytes(output_biases.as_chunks().0[output_bucket % output_buckets])
            };
            let marks = bytemuck::cast_slice(marks);
            Self::from_weights(width, &weights, marks, std::array::from_fn(bias), wdl)
        })
    }
}
