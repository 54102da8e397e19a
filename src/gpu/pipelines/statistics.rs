//! What the driver's compiler made of each shader: `VK_KHR_pipeline_executable_properties`.

use ash::{khr, vk};
use parking_lot::Mutex;
use serde_json::Number;

use crate::gpu::device::Device;
use crate::gpu::device::adapter::Adapter;
use crate::gpu::error::{During, Result};
use crate::gpu::pipelines::shader::Shader;

/// One program that a pipeline runs on the GPU. A driver may merge several stages into one.
#[derive(Clone, Debug, PartialEq)]
pub struct ShaderStatistics {
    /// The pipeline's name.
    pub pipeline: String,
    /// The stages in the program.
    pub stages: vk::ShaderStageFlags,
    /// The names of their shaders.
    pub shaders: Vec<String>,
    /// Registers, spills, instructions and so on, under the driver's own names. Empty if the driver gives none.
    pub statistics: Vec<(String, Number)>,
}

pub(in crate::gpu) struct StatisticsLog {
    functions: Option<khr::pipeline_executable_properties::Device>,
    entries: Mutex<Vec<ShaderStatistics>>,
}

impl StatisticsLog {
    pub(in crate::gpu) fn new(adapter: &Adapter, device: &ash::Device) -> Self {
        let load = || khr::pipeline_executable_properties::Device::new(&adapter.instance.raw, device);
        Self { functions: adapter.has_shader_statistics.then(load), entries: Mutex::default() }
    }
}

impl Device {
    /// Removes and returns the statistics of the pipelines so far, if the device
    /// [keeps them](crate::gpu::DeviceOptions::shader_statistics).
    #[doc(alias = "vkGetPipelineExecutableStatisticsKHR")]
    pub fn take_shader_statistics(&self) -> Vec<ShaderStatistics> {
        self.statistics.as_ref().map(|log| std::mem::take(&mut *log.entries.lock())).unwrap_or_default()
    }

    /// The flags that every pipeline is created with.
    pub(super) fn pipeline_flags(&self) -> vk::PipelineCreateFlags {
        match self.statistics {
            Some(StatisticsLog { functions: Some(_), .. }) => vk::PipelineCreateFlags::CAPTURE_STATISTICS_KHR,
            _ => vk::PipelineCreateFlags::empty(),
        }
    }

    /// Notes the statistics of a pipeline that has just been created, if the device keeps them.
    pub(super) fn log_statistics(&self, name: &str, pipeline: vk::Pipeline, shaders: &[Shader]) -> Result<()> {
        let Some(log) = &self.statistics else { return Ok(()) };
        let entry = |stages: vk::ShaderStageFlags, statistics| ShaderStatistics {
            pipeline: name.to_owned(),
            shaders: shaders.iter().filter(|it| stages.contains(it.stage)).map(|it| it.name.to_owned()).collect(),
            stages,
            statistics,
        };
        let Some(functions) = &log.functions else {
            log.entries.lock().extend(shaders.iter().map(|shader| entry(shader.stage, Vec::new())));
            return Ok(());
        };
        let info = vk::PipelineInfoKHR::default().pipeline(pipeline);
        // SAFETY: the feature is enabled, and the pipeline is alive.
        let programs = unsafe { functions.get_pipeline_executable_properties(&info) };
        for (index, program) in (0..).zip(programs.during("vkGetPipelineExecutablePropertiesKHR")?) {
            let info = vk::PipelineExecutableInfoKHR::default().pipeline(pipeline).executable_index(index);
            // SAFETY: the pipeline was created with `pipeline_flags`, and has a program of this index.
            let statistics = unsafe { functions.get_pipeline_executable_statistics(&info) };
            let statistics = statistics.during("vkGetPipelineExecutableStatisticsKHR")?;
            log.entries.lock().push(entry(program.stages, statistics.iter().filter_map(name_and_value).collect()));
        }
        Ok(())
    }
}

fn name_and_value(statistic: &vk::PipelineExecutableStatisticKHR) -> Option<(String, Number)> {
    use vk::PipelineExecutableStatisticFormatKHR as Format;
    // SAFETY: `format` says which field of the union the driver has written.
    let value = unsafe {
        match statistic.format {
            Format::BOOL32 => statistic.value.b32.into(),
            Format::INT64 => statistic.value.i64.into(),
            Format::UINT64 => statistic.value.u64.into(),
            Format::FLOAT64 => Number::from_f64(statistic.value.f64)?,
            _ => return None,
        }
    };
    Some((statistic.name_as_c_str().ok()?.to_string_lossy().into_owned(), value))
}
