//! What would make a draw faster.

use warploom_timing::profile::Item::*;
use warploom_timing::profile::{Count, DrawKind, Stage};

use super::{Drawing, Limit};
use crate::words::{figure, percent, ratio};

/// A tile that is stored for fewer pixels than this is mostly moved for nothing.
const FEW_PIXELS: f64 = 16.0;
/// The pipeline takes some 1,000 cycles to fill and to empty, which matters little to a longer draw than this.
const SHORT_CYCLES: u64 = 8000;

impl Drawing<'_> {
    /// `draws` is how many it is the sum of.
    pub(super) fn advice(&self, draws: u64) -> Vec<String> {
        let (is_draw, stage) = (self.draw.kind == DrawKind::Draw, self.limiting_stage());
        let first = match self.limit() {
            _ if !is_draw => return Vec::new(),
            Limit::Waiting(..) => {
                "Use fewer registers, so that more warps fit, and fewer reads that depend on each other."
            }
            Limit::Latency(..) if self.all.profile.cycles < SHORT_CYCLES * draws => {
                "Give the pipeline more at once: join small draws, and put fewer barriers between them."
            }
            Limit::Busy(..) | Limit::Latency(..) => self.relief(stage),
        };
        let is_by_pixels =
            matches!(stage, Stage::FragmentShading | Stage::Texturing | Stage::Rasterisation | Stage::Rops);
        let area = f64::from(self.draw.target[0]) * f64::from(self.draw.target[1]) * draws as f64;
        let (overdraw, culled) =
            (ratio(self.count(Pixels), area), ratio(self.count(CulledPrimitives), self.count(Primitives)));
        let others = [
            self.quad_use().filter(|&used| used < 0.6 && is_by_pixels).map(|used| {
                format!("Helpers are {} of the shaded lanes; larger triangles would need fewer.", percent(1.0 - used))
            }),
            (overdraw >= 2.0 && is_by_pixels).then(|| {
                format!("A pixel is written {} times; draw what is opaque from front to back.", figure(overdraw))
            }),
            (culled > 0.7 && !is_by_pixels).then(|| {
                format!("{} of the primitives are culled; leave out those that cannot be seen.", percent(culled))
            }),
        ];
        [first.into()].into_iter().chain(others.into_iter().flatten()).collect()
    }

    fn relief(&self, stage: Stage) -> &'static str {
        match stage {
            Stage::Distribution => "Make fewer and larger draws, as with instances, and use strips or fewer indices.",
            Stage::VertexFetch => "Pack vertices into fewer attributes, and share them through indices.",
            Stage::VertexShading => "Shorten the vertex shader, or shade fewer vertices: share them through indices.",
            Stage::ControlShading => "Shorten the control shader, or use fewer patches.",
            Stage::Tessellation | Stage::EvaluationShading => {
                "Lower the levels of patches that are small on the screen."
            }
            Stage::SetUp => "Draw fewer and larger triangles, as with levels of detail, or give them fewer varyings.",
            Stage::FragmentShading => {
                "Shorten the fragment shader at its hot lines, or move work to the vertex shader."
            }
            Stage::Texturing => "Sample less often, or with a cheaper filter.",
            Stage::Rops if self.has_costly_pixels() => {
                "Each pixel takes the ROPs several cycles: use fewer targets or narrower formats, above all with blending."
            }
            Stage::Rasterisation | Stage::Rops => "Only covering fewer pixels can make it much faster.",
            Stage::L2 | Stage::Dram => self.memory_relief(stage),
            Stage::Pcie => "Keep vertices, indices and textures in device-local memory.",
        }
    }

    /// Whether a quad takes the ROPs longer than one plain write.
    fn has_costly_pixels(&self) -> bool {
        let rops = self.all.chip.graphics.as_ref().map_or(0, |units| units.rops);
        self.draw.stages[Stage::Rops] as f64 * f64::from(rops) > 1.5 * 4.0 * self.count(Quads)
    }

    /// By what takes most of the sectors that the L2 serves, unless DRAM is the limit and mostly writes.
    fn memory_relief(&self, stage: Stage) -> &'static str {
        let (all, by_sms) = (self.all.count(Count::L2Sectors), self.all.count(Count::L2ReadSectors));
        let is_by_writes = stage == Stage::Dram && self.all.dram_written() > self.all.count(Count::DramReadBytes);
        let (stored, reads_most) = (self.count(StoredTiles), 2.0 * by_sms > all && !is_by_writes);
        let by_shaders = self.all.l1_sectors() - self.all.count(Count::L1SectorHits);
        if reads_most && 2.0 * by_shaders < by_sms {
            "Fetch fewer bytes: pack vertices into narrower formats, and share them through indices."
        } else if reads_most && 2.0 * self.all.count(Count::TextureSectors) > self.all.l1_sectors() {
            "Fetch fewer texels: keep lookups near each other, and use mipmaps and compressed or narrower formats."
        } else if reads_most {
            "Read less from buffers in the shaders, or keep the reads of neighbouring lanes together."
        } else if self.count(Pixels) < FEW_PIXELS * stored {
            "Each visit to a tile of the target writes few pixels: draw triangles that lie near each other together."
        } else {
            "Write fewer bytes: use smaller targets or narrower formats. Smooth colours compress, and noise does not."
        }
    }
}
