//! Has GDAL's programs turn a file into a plain GeoTIFF. GDAL is optional: no other format needs it.

use std::ffi::OsString;
use std::fs;
use std::io::ErrorKind;
use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail, ensure};
use glam::UVec2;
use serde_json::Value;

use super::kept::{KeptFile, check_room, kept};
use super::vrt;
use crate::formats::extension;
use crate::formats::file::{has_own_header, is_raw_name};
use crate::formats::geo::{Outline, hdr, keys};
use crate::formats::room::Room;
use crate::progress::Progress;
use crate::terrain::{Georeference, Region};

/// Each format's extensions, its name, and the GDAL drivers that may open it.
const FORMATS: [(&[&str], &str, &[&str]); 12] = [
    (&["vrt"], "a GDAL virtual raster (VRT)", &["VRT"]),
    (&["bil", "bip", "bsq"], "an ESRI BIL or ENVI raster", WITH_HDR),
    (&["flt"], "an ESRI float grid (FLT)", WITH_HDR),
    (&["img"], "an Erdas Imagine or ENVI raster", &["HFA", "ENVI", "EHdr", "PDS"]),
    (&["dt0", "dt1", "dt2"], "a DTED tile", &["DTED"]),
    (&["xyz"], "gridded XYZ text", &["XYZ"]),
    (&["nc", "nc4"], "a NetCDF file", &["netCDF", "GMT"]),
    (&["grd"], "a GMT or Surfer grid", &["netCDF", "GMT", "GSAG", "GSBG", "GS7BG"]),
    (&["dem"], "a USGS DEM or GTOPO30 tile", &["USGSDEM", "EHdr", "ENVI"]),
    (&["adf"], "an ArcInfo binary grid", &["AIG"]),
    (&["bt"], "a VTP binary terrain", &["BT"]),
    (&["jp2"], "a JPEG 2000 image", &["JP2OpenJPEG"]),
];
const WITH_HDR: &[&str] = &["ENVI", "EHdr"];

/// What the heights are called among a NetCDF file's variables.
const HEIGHT_NAMES: [&str; 8] = ["elevation", "elev", "z", "height", "altitude", "dem", "topo", "band1"];

/// A local file can name an address in many ways: in a VRT's source's own header, for one. These settings close each way
/// out. libcurl refuses a proxy of an unknown scheme before it connects, and the skipped drivers are those for services.
const NO_NETWORK: [(&str, &str); 10] = [
    ("CPL_VSIL_CURL_ALLOWED_FILENAME", "none"),
    ("GDAL_HTTP_PROXY", NO_PROXY),
    ("GDAL_HTTPS_PROXY", NO_PROXY),
    ("all_proxy", NO_PROXY),
    ("http_proxy", NO_PROXY),
    ("https_proxy", NO_PROXY),
    ("GDAL_SKIP", "HTTP WMS WMTS WCS OGCAPI PostGISRaster GeoRaster TileDB DODS JPIPKAK ECW"),
    ("PROJ_NETWORK", "OFF"),
    ("GDAL_VRT_ENABLE_PYTHON", "NO"),
    // Otherwise GDAL writes an index beside a gzipped source.
    ("CPL_VSIL_GZIP_WRITE_PROPERTIES", "NO"),
];
const NO_PROXY: &str = "refused://localhost";

/// A sound file that only GDAL decodes. A decoder returns it as its error.
#[derive(Debug, thiserror::Error)]
#[error("it is {format}, which Oreum does not decode here; save it as a PNG")]
pub(in crate::formats) struct NeedsGdal {
    /// With its article, as in "a DTED tile".
    pub format: String,
    pub drivers: &'static [&'static str],
    /// What `gdal_translate` needs to make it a kind of TIFF that Oreum decodes.
    pub options: &'static [&'static str],
}

/// By the file's extension, or by a `.hdr` beside a file that is no image.
pub(in crate::formats) fn format_of(path: &Path) -> Option<NeedsGdal> {
    let extension = extension(path);
    let (format, drivers) = match FORMATS.iter().find(|(extensions, ..)| extensions.contains(&&*extension)) {
        Some(&(_, format, drivers)) => (format, drivers),
        None if has_own_header(path) || matches!(&*extension, "hdr" | "toml") || hdr::find(path).is_none() => {
            return None;
        }
        None if is_raw_name(path) => {
            ("a RAW with an ENVI or ESRI .hdr (--raw-type reads it as bare samples)", WITH_HDR)
        }
        None => ("an ENVI or ESRI raster with a .hdr", WITH_HDR),
    };
    Some(NeedsGdal { format: format.into(), drivers, options: &[] })
}

/// The extensions of the formats that go to GDAL, as a list for a message.
pub(in crate::formats) fn extensions() -> String {
    FORMATS.map(|(extensions, ..)| extensions).concat().join(", ")
}

pub(super) fn outline(path: &Path, need: &NeedsGdal) -> Result<Outline> {
    let info = describe(path, need)?;
    let system = keys::from_prj(info["coordinateSystem"]["wkt"].as_str().unwrap_or_default());
    let transform = serde_json::from_value(info["geoTransform"].clone()).ok().map(Georeference::from_gdal);
    let place = transform.map(|transform| Georeference { system, ..transform });
    Ok(Outline { size: size_in(&info)?, place })
}

/// A GeoTIFF of the file's samples, or of `part` of them.
pub(super) fn convert(path: &Path, need: &NeedsGdal, part: Option<Region>) -> Result<KeptFile> {
    let info = describe(path, need)?;
    let Region { first, last } = part.unwrap_or(Region::up_to(size_in(&info)? - 1));
    let size = last - first + 1;
    Room::Tile.check_size(size.x.into(), size.y.into())?;
    let window = [first.x, first.y, size.x, size.y].map(|number| number.to_string());
    kept(path, &format!("-{}.tif", window.join("-")), |target| {
        let bands = info["bands"].as_array().into_iter().flatten();
        let bits = bands.map(|band| band["type"].as_str()?.trim_start_matches(char::is_alphabetic).parse().ok());
        let pixel_bytes = bits.map(|bits: Option<u64>| bits.unwrap_or(8) / 8).sum::<u64>();
        check_room(target, pixel_bytes.saturating_mul(size.as_u64vec2().element_product()))?;
        let mut command = gdal("gdal_translate", need);
        command.args(
            "-q -of GTiff -co TILED=YES -co SPARSE_OK=YES -co BIGTIFF=IF_SAFER --config GDAL_TIFF_INTERNAL_MASK YES"
                .split(' '),
        );
        command.args(need.options).arg("-srcwin").args(&window);
        let dataset = info["variable"].as_str().map_or_else(|| literal(path), |name| variable(path, name))?;
        run(command.arg(dataset).arg(literal(target)?), need).map(drop)
    })
}

/// What `gdalinfo` says of the file. For a file of several variables it describes the heights, and names them in `variable`.
fn describe(path: &Path, need: &NeedsGdal) -> Result<Value> {
    vrt::sources(path)?;
    let gdalinfo = |dataset: OsString| {
        let json =
            run(gdal("gdalinfo", need).args("-json -noct -norat -wkt_format WKT1".split(' ')).arg(dataset), need)?;
        serde_json::from_str::<Value>(&json).context("gdalinfo did not describe it")
    };
    let file = kept(path, ".json", |target| {
        let mut info = gdalinfo(literal(path)?)?;
        if info["bands"].as_array().is_none_or(Vec::is_empty) {
            let name = height_variable(&info)?;
            info = gdalinfo(variable(path, &name)?)?;
            info["variable"] = name.into();
        }
        Ok(fs::write(target, info.to_string())?)
    })?;
    Ok(serde_json::from_slice(&fs::read(&file.path)?)?)
}

fn height_variable(info: &Value) -> Result<String> {
    let listed = info["metadata"]["SUBDATASETS"].as_object().into_iter().flatten();
    let names = listed.filter(|(key, _)| key.ends_with("_NAME"));
    let names: Vec<_> = names.filter_map(|(_, dataset)| Some(dataset.as_str()?.rsplit_once(':')?.1)).collect();
    ensure!(!names.is_empty(), "it holds no grid of values");
    match names.iter().filter(|name| HEIGHT_NAMES.contains(&&*name.to_lowercase())).collect::<Vec<_>>()[..] {
        [name] => Ok((*name).to_owned()),
        _ => bail!(
            "it is not plain which of its variables ({}) holds the heights; take that one out with: \
             gdal_translate NETCDF:FILE:VARIABLE heights.tif",
            names.join(", ")
        ),
    }
}

fn size_in(info: &Value) -> Result<UVec2> {
    let size: Option<UVec2> = serde_json::from_value(info["size"].clone()).ok();
    size.filter(|size| size.min_element() > 0).context("gdalinfo gave it no size")
}

/// A path that GDAL can take only for a local file. Being absolute, it is no option, address or driver's prefix, and
/// `/./` keeps a folder such as `/vsicurl` from being taken for one of GDAL's virtual file systems.
fn literal(path: &Path) -> Result<OsString> {
    let path = std::path::absolute(path)?.into_os_string();
    let mut text = OsString::from(if path.as_encoded_bytes().starts_with(b"/vsi") { "/." } else { "" });
    text.push(path);
    Ok(text)
}

/// GDAL's name for one variable of a NetCDF file.
fn variable(path: &Path, name: &str) -> Result<OsString> {
    let path = literal(path)?;
    ensure!(!path.as_encoded_bytes().contains(&b'"'), "GDAL cannot name a variable of a file with \" in its path");
    Ok(["NETCDF:\"".into(), path, format!("\":{name}").into()].into_iter().collect::<OsString>())
}

fn gdal(program: &str, need: &NeedsGdal) -> Command {
    let mut command = Command::new(program);
    command.envs(NO_NETWORK).env_remove("no_proxy").env_remove("NO_PROXY").stdin(Stdio::null());
    command.args(need.drivers.iter().flat_map(|driver| ["-if", driver]));
    command
}

/// Returns what the program printed.
fn run(command: &mut Command, NeedsGdal { format, .. }: &NeedsGdal) -> Result<String> {
    let _progress = Progress::start("converting with GDAL".into(), None);
    let output = command.output().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!(
            "it is {format}, which Oreum reads through GDAL, and {} is not on the PATH; install the package gdal-bin \
             (Debian, Ubuntu), gdal (Fedora, Arch, Homebrew, conda) or OSGeo4W (Windows)",
            command.get_program().display()
        ),
        _ => error.into(),
    })?;
    // GDAL goes on after some errors, such as a VRT's source that is damaged, and leaves zeros for what it lost.
    let complaints = String::from_utf8_lossy(&output.stderr);
    let mut errors = complaints.lines().filter_map(|line| Some(line.strip_prefix("ERROR ")?.split_once(": ")?.1));
    // Its projection library complains of every system that is not on the globe, and no sample is lost by that.
    let first_error = errors.find(|error| !(error.starts_with("PROJ: ") && output.status.success()));
    match first_error {
        Some(error) => bail!("GDAL cannot read it as {format}: {error}"),
        None if !output.status.success() => bail!("GDAL cannot read it as {format} ({})", output.status),
        None => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
    }
}
