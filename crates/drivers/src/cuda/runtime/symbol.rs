//! `__device__`, `__constant__` and `__managed__` variables.

use super::copy_request::{Place, request, submit};
use super::prelude::*;
use super::registry;

fn part_of(symbol: HostAddress, bytes: usize, offset: usize) -> Result<Place> {
    let variable = registry::variable(symbol)?;
    CUresult::INVALID_VALUE.unless(offset.saturating_add(bytes) <= variable.bytes)?;
    Ok(Place::Variable(variable.address + offset as u64))
}

pub fn to_symbol(symbol: HostAddress, source: u64, bytes: usize, offset: usize, kind: u32) -> Result<CUDA_MEMCPY3D> {
    request(part_of(symbol, bytes, offset)?, Place::Linear(source), [bytes, 1, 1], kind)
}

pub fn from_symbol(target: u64, symbol: HostAddress, bytes: usize, offset: usize, kind: u32) -> Result<CUDA_MEMCPY3D> {
    request(Place::Linear(target), part_of(symbol, bytes, offset)?, [bytes, 1, 1], kind)
}

entry_points!(
    fn cudaGetSymbolAddress(address: Out<CUdeviceptr>, symbol: HostAddress) {
        address.set(registry::variable(symbol)?.address);
        Ok(())
    }

    fn cudaGetSymbolSize(bytes: Out<usize>, symbol: HostAddress) {
        bytes.set(registry::variable(symbol)?.bytes);
        Ok(())
    }

    #[per_thread(cudaMemcpyToSymbol_ptds)]
    fn cudaMemcpyToSymbol(symbol: HostAddress, source: u64, bytes: usize, offset: usize, kind: u32) {
        submit(to_symbol(symbol, source, bytes, offset, kind)?, None)
    }

    #[per_thread(cudaMemcpyToSymbolAsync_ptsz)]
    fn cudaMemcpyToSymbolAsync(
        symbol: HostAddress,
        source: u64,
        bytes: usize,
        offset: usize,
        kind: u32,
        stream: CUstream,
    ) {
        submit(to_symbol(symbol, source, bytes, offset, kind)?, Some(stream))
    }

    #[per_thread(cudaMemcpyFromSymbol_ptds)]
    fn cudaMemcpyFromSymbol(target: u64, symbol: HostAddress, bytes: usize, offset: usize, kind: u32) {
        submit(from_symbol(target, symbol, bytes, offset, kind)?, None)
    }

    #[per_thread(cudaMemcpyFromSymbolAsync_ptsz)]
    fn cudaMemcpyFromSymbolAsync(
        target: u64,
        symbol: HostAddress,
        bytes: usize,
        offset: usize,
        kind: u32,
        stream: CUstream,
    ) {
        submit(from_symbol(target, symbol, bytes, offset, kind)?, Some(stream))
    }
);
