//! Reads an image of which only the address is known.

use std::io::{self, PipeReader, PipeWriter, Read};
use std::os::fd::AsRawFd;

use object::elf;

use super::{Image, MAX_BYTES, bundle, cubin, fatbin, number};
use crate::Error;

/// nvcc's wrapper: this magic, a `u32` version, the fatbin's address, and the address of a list of pieces.
const WRAPPER_MAGIC: &[u8] = &0x4662_43B1_u32.to_le_bytes();
const WRAPPER_BYTES: usize = 24;
/// The wrapper's version under `-rdc=true`, when the list is there. It ends with a null pointer.
const LINKED_WRAPPER: u64 = 2;

/// No host has smaller pages, and no pipe holds less.
const PAGE: usize = 4096;

pub fn read(address: usize) -> Result<Image, Error> {
    let mut memory = Memory::new().map_err(|cause| Error::image(format!("cannot read the image: {cause}")))?;
    let wrapper = memory.read(address, WRAPPER_BYTES);
    if !wrapper.starts_with(WRAPPER_MAGIC) {
        return memory.image(address);
    }
    let field = |offset, size| number(&wrapper, offset, size).ok_or_else(|| unreadable(address + offset));
    let mut image = memory.image(field(8, 8)? as usize)?;
    if field(4, 4)? == LINKED_WRAPPER && field(16, 8)? != 0 {
        image.pieces.iter_mut().for_each(|piece| piece.registers_only = true);
        for slot in (field(16, 8)? as usize..usize::MAX).step_by(8) {
            match number(&memory.read(slot, 8), 0, 8).ok_or_else(|| unreadable(slot))? {
                0 => break,
                piece => image.pieces.extend(memory.image(piece as usize)?.pieces),
            }
        }
    }
    Ok(image)
}

fn unreadable(address: usize) -> Error {
    Error::image(format!("the image's memory at {address:#x} cannot be read"))
}

/// Reads our own memory through a pipe, so that a bad address makes a system call fail instead of the process.
struct Memory(PipeReader, PipeWriter);

impl Memory {
    fn new() -> io::Result<Self> {
        io::pipe().map(|(reader, writer)| Self(reader, writer))
    }

    fn image(&mut self, address: usize) -> Result<Image, Error> {
        let header = self.read(address, cubin::HEADER.max(fatbin::HEADER).max(bundle::HEADER));
        let size = match &header[..] {
            [] => return Err(unreadable(address)),
            header if header.starts_with(fatbin::MAGIC) => fatbin::size(header),
            header if header.starts_with(bundle::MAGIC) => bundle::size(header),
            header if header.starts_with(&elf::ELFMAG) => cubin::size(header),
            _ => return Image::parse(&self.read_until(address, MAX_BYTES as usize + 1, |page| page.contains(&0))),
        };
        match size {
            Some(size) if size > MAX_BYTES => {
                Err(Error::image(format!("the image's header claims {size} bytes, and the limit is {MAX_BYTES}")))
            }
            Some(size) => Image::parse(&self.read(address, header.len().max(size as usize))),
            None => Image::parse(&header),
        }
    }

    /// As many of the bytes as can be read.
    fn read(&mut self, address: usize, length: usize) -> Vec<u8> {
        self.read_until(address, length, |_| false)
    }

    fn read_until(&mut self, address: usize, length: usize, is_last: impl Fn(&[u8]) -> bool) -> Vec<u8> {
        let mut bytes = Vec::new();
        while let (done, Some(next)) = (bytes.len(), address.checked_add(bytes.len()))
            && done < length
        {
            let count = (PAGE - next % PAGE).min(length - done);
            // SAFETY: the kernel checks the address, and `write` changes none of our memory.
            let written = unsafe { libc::write(self.1.as_raw_fd(), std::ptr::with_exposed_provenance(next), count) };
            let Ok(written @ 1..) = usize::try_from(written) else { break };
            bytes.resize(done + written, 0);
            self.0.read_exact(&mut bytes[done..]).expect("the pipe holds what was just written");
            if is_last(&bytes[done..]) {
                break;
            }
        }
        bytes
    }
}
