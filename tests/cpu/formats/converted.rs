//! Formats that are unpacked, or handed to GDAL.

use std::net::TcpListener;

use super::geotiff::{SIZE, UTM, translate};
use super::{Info, hill, srtm};
use crate::common::program::{Folder, Run};

fn with_survey() -> Folder {
    let folder = Folder::new();
    translate(&folder, &hill(SIZE, 120.0), &format!("{UTM} -ot Float32"));
    folder
}

fn without_gdal(folder: &Folder, arguments: &str) -> Run {
    Run::of(folder.command(arguments).env("PATH", ""))
}

#[test]
fn each_format_opens_through_gdal_is_named_without_it_and_is_then_kept() {
    let folder = with_survey();
    for (name, options, format) in [
        ("b.vrt", "", "VRT"),
        ("c.bil", "-of EHdr -ot Int16", "BIL"),
        ("d.flt", "-of EHdr", "FLT"),
        ("e.dat", "-of ENVI", "ENVI"),
        ("f", "-of ENVI", "ENVI"),
        ("g.raw", "-of ENVI -ot Int16", "ENVI"),
        ("h.xyz", "", "XYZ"),
        ("i.nc", "", "NetCDF"),
        ("j.img", "-of HFA", "Imagine"),
        ("k.grd", "-of GS7BG", "Surfer"),
        ("l.jp2", "-ot UInt16 -co REVERSIBLE=YES -co QUALITY=100", "JPEG 2000"),
        ("m.bt", "", "VTP"),
        ("o.dat", r#"-of ENVI -a_srs LOCAL_CS["site",UNIT["metre",1]]"#, "ENVI"),
    ] {
        println!("{name}");
        folder.gdal(&format!("gdal_translate -q {options} a.tif {name}"));
        let refused = without_gdal(&folder, &format!("info {name}"));
        assert_eq!(refused.stderr.contains("--raw-type"), name == "g.raw");
        refused.fails(1, &[name, format, "gdal-bin"]);
        let info = Info::of(&folder, name);
        info.assert_heights(hill(SIZE, 120.0));
        info.assert_cell([10.0, 20.0]);
        assert!(without_gdal(&folder, &format!("info {name}")).succeeds().stdout.contains("14 to 120 m"));
        let crop = hill(SIZE, 120.0).chunks(37).skip(2).take(3).flat_map(|row| row[30..].to_vec()).collect::<Vec<_>>();
        Info::of(&folder, &format!("{name} --crop 30,2,7,3")).assert_heights(crop);
    }

    folder.gdal("gdal_translate -q -ot Int16 -outsize 121 121 -a_srs EPSG:4326 -a_ullr 9.99583333333 47.00416666667 11.00416666667 45.99583333333 a.tif n46.dt0");
    let info = Info::of(&folder, "n46.dt0");
    info.assert_cell([76_764.0 / 120.0, 111_161.0 / 120.0]);
    assert_eq!([info.number("min"), info.number("max")], [14.0, 120.0]);

    assert!(folder.run("cache").succeeds().stdout.contains("h.xyz (converted)"));
    folder.run("cache --clear").succeeds();
    without_gdal(&folder, "info h.xyz").fails(1, &["gdal-bin"]);
}

#[test]
fn a_conversion_is_made_again_when_any_of_its_files_changes_and_a_source_is_no_output() {
    let folder = with_survey();
    folder.gdal("gdalbuildvrt -q inner.vrt a.tif");
    folder.gdal("gdalbuildvrt -q outer.vrt inner.vrt");
    Info::of(&folder, "outer.vrt").assert_heights(hill(SIZE, 120.0));
    translate(&folder, &hill(SIZE, 500.0), &format!("{UTM} -ot Float32"));
    Info::of(&folder, "outer.vrt").assert_heights(hill(SIZE, 500.0));
    folder.run("export outer.vrt -o a.tif --force").fails(1, &["a.tif"]);

    folder.write("a.tif", &folder.read("a.tif")[..1000]);
    folder.run("info outer.vrt").fails(1, &["GDAL cannot read"]);
    std::fs::remove_file(folder.path("a.tif")).unwrap();
    folder.run("info outer.vrt").fails(1, &["a.tif", "not a file"]);
}

#[test]
fn what_no_source_of_a_vrt_covers_is_a_void() {
    let folder = with_survey();
    folder.gdal("gdal_translate -q -srcwin 0 0 20 10 a.tif b.tif");
    folder.gdal("gdal_translate -q -srcwin 20 10 17 11 a.tif c.tif");
    folder.gdal("gdalbuildvrt -q gaps.vrt b.tif c.tif");
    let heights = hill(SIZE, 120.0);
    let at = |x: usize, y: usize| if (x < 20) == (y < 10) { heights[37 * y + x] } else { f32::NAN };
    Info::of(&folder, "gaps.vrt").assert_heights((0..37 * 21).map(|index| at(index % 37, index / 37)));
    Info::of(&folder, "gaps.vrt --crop 19,9,2,2").assert_heights([at(19, 9), at(20, 9), at(19, 10), at(20, 10)]);
}

#[test]
fn the_heights_are_found_among_a_netcdf_file_s_variables() {
    let folder = with_survey();
    folder.gdal("gdal_translate -q -b 1 -b mask a.tif two.nc");
    Info::of(&folder, "two.nc").assert_heights(hill(SIZE, 120.0));
    let mut bytes = folder.read("two.nc");
    let at = bytes.windows(5).position(|word| word == b"Band1").unwrap();
    bytes[at..at + 5].copy_from_slice(b"slope");
    folder.write("two.nc", bytes);
    folder.run("info two.nc").fails(1, &["slope, Band2", "gdal_translate"]);
}

#[test]
fn gzipped_files_need_no_gdal_and_keep_their_sidecars() {
    let folder = Folder::new();
    translate(&folder, &hill(SIZE, 120.0), "-a_srs EPSG:2263 -a_ullr 1000000 200210 1000370 200000");
    folder.gdal("gdal_translate -q --config GDAL_PAM_ENABLED NO a.tif b.asc");
    folder.write("N10E010.hgt", srtm::tile(11));
    for name in ["a.tif", "b.asc", "N10E010.hgt"] {
        let plain = folder.run(&format!("info {name}")).succeeds().stdout;
        folder.gdal(&format!("gzip {name}"));
        assert_eq!(without_gdal(&folder, &format!("info {name}.gz")).succeeds().stdout, plain);
        let packed = folder.read(&format!("{name}.gz"));
        folder.write(&format!("{name}.gz"), &packed[..packed.len() - 9]);
        folder.run(&format!("info {name}.gz")).fails(1, &["cut off"]);
    }
    folder.write("a.gz", "x");
    folder.run("info a.gz").fails(1, &["does not say what it holds"]);
}

#[cfg(unix)]
#[test]
fn a_name_stays_a_name_whatever_it_starts_with() {
    let folder = with_survey();
    folder.gdal("gdal_translate -q a.tif a.xyz");
    for name in
        ["--help.xyz", "-of.xyz", "NETCDF:a.xyz", "http:/host/a.xyz", "vrt:/a.xyz", "$(touch x) 'é\".xyz", "@list.xyz"]
    {
        folder.write(name, folder.read("a.xyz"));
        let printed = Run::of(folder.command("info --").arg(name)).succeeds().stdout;
        assert!(printed.contains("14 to 120 m"), "{name}");
    }
}

#[test]
fn no_file_makes_gdal_reach_the_network() {
    let (folder, server) = (with_survey(), TcpListener::bind("127.0.0.1:0").unwrap());
    let address = format!("http://{}", server.local_addr().unwrap());
    // It hangs up on every caller, and tells how many there were.
    let (callers, count) = std::sync::mpsc::channel();
    std::thread::spawn(move || server.incoming().try_for_each(|_| callers.send(())));

    folder.gdal("gdalbuildvrt -q a.vrt a.tif");
    let vrt = |source: &str| {
        String::from_utf8(folder.read("a.vrt")).unwrap().replace("\"1\">a.tif", &format!("\"0\">{source}"))
    };
    let sources =
        [format!("/vsicurl/{address}/a.tif"), format!("{address}/a.tif"), format!("NETCDF:\"{address}/a.nc\":z")];
    let service = format!(
        "<GDAL_WMS><Service name='TMS'><ServerUrl>{address}/${{z}}/${{x}}/${{y}}.png</ServerUrl></Service><DataWindow>\
         <UpperLeftX>0</UpperLeftX><UpperLeftY>1</UpperLeftY><LowerRightX>1</LowerRightX><LowerRightY>0</LowerRightY>\
         <TileLevel>0</TileLevel></DataWindow></GDAL_WMS>"
    );
    folder.write("outer.vrt", vrt("inner.tif"));
    for source in &sources {
        folder.write("remote.vrt", vrt(source));
        folder.run("info remote.vrt").fails(1, &["not a file on this computer"]);
    }
    // A source that passes for a local TIFF, and leads further.
    for inner in sources.iter().map(|source| vrt(source)).chain([service]) {
        folder.write("inner.tif", &inner);
        Run::of(folder.command("info outer.vrt").env("no_proxy", "*")).fails(1, &["GDAL cannot read"]);
        assert_eq!(count.try_iter().count(), 0, "{inner}");
        // GDAL by itself does call, so the server would have noticed.
        let mut gdal = std::process::Command::new("gdal_translate");
        Run::of(gdal.args(["outer.vrt", "out.tif"]).env("no_proxy", "*").current_dir(folder.path("")));
        assert!(count.try_iter().count() > 0, "{inner}");
    }
}
