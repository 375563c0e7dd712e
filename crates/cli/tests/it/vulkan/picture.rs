//! Reading PNG files, and comparing them.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

pub struct Picture {
    pub size: [u32; 2],
    /// Each has red, green and blue, and alpha if the file has.
    pub pixels: Vec<Vec<u8>>,
}

impl Picture {
    pub fn read(path: &Path) -> Self {
        let file = File::open(path).unwrap_or_else(|error| panic!("{}: {error}", path.display()));
        let mut reader = png::Decoder::new(BufReader::new(file)).read_info().unwrap();
        let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
        let info = reader.next_frame(&mut bytes).unwrap();
        let pixels = bytes.chunks(info.color_type.samples()).map(<[u8]>::to_vec).collect();
        Self { size: [info.width, info.height], pixels }
    }

    pub fn at(&self, x: u32, y: u32) -> &[u8] {
        &self.pixels[(y * self.size[0] + x) as usize]
    }

    pub fn colours(&self) -> BTreeSet<&[u8]> {
        self.pixels.iter().map(Vec::as_slice).collect()
    }

    pub fn share(&self, is_counted: impl Fn(&[u8]) -> bool) -> f64 {
        self.pixels.iter().filter(|pixel| is_counted(pixel)).count() as f64 / self.pixels.len() as f64
    }

    /// Of the pixels in which some channel is further than that from the other's.
    pub fn share_apart(&self, other: &Self, steps: u8) -> f64 {
        assert_eq!(self.size, other.size);
        let pairs = self.pixels.iter().zip(&other.pixels);
        let apart = pairs.filter(|(one, other)| one.iter().zip(*other).any(|(a, b)| a.abs_diff(*b) > steps));
        apart.count() as f64 / self.pixels.len() as f64
    }
}
