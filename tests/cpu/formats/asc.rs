use super::Info;
use crate::common::program::Folder;

const CLEAN: &str =
    "ncols 3\nnrows 2\nxllcorner 500000.5\nyllcorner 4000000\ncellsize 2.5\nNODATA_value -99\n1.5 2 3\n4 -99 6e1\n";

#[test]
fn a_grid_reads_alike_however_it_was_typed_or_saved() {
    let folder = Folder::new();
    let utf16: Vec<_> = "\u{FEFF}".encode_utf16().chain(CLEAN.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let texts = [
        CLEAN.into(),
        format!("\u{FEFF}{}\r\n\r\n", CLEAN.replace('\n', "\r\n")),
        CLEAN.to_uppercase().replace(' ', " \t "),
        CLEAN.replace('.', ","),
        CLEAN.replace('\n', " ").trim().into(),
        CLEAN.replace("corner", "center").replace("cellsize 2.5", "dx 2.5\ndy 2.5"),
        CLEAN.replace("NODATA_value -99\n", "").replace("-99", "nan"),
        CLEAN.replace("-99", "-3.4028234663852886e+38"),
    ];
    for contents in texts.map(String::into_bytes).into_iter().chain([utf16]) {
        folder.write("a.asc", contents);
        let info = Info::of(&folder, "a.asc");
        info.assert_heights([1.5, 2.0, 3.0, 4.0, f64::NAN, 60.0]);
        info.assert_cell([2.5; 2]);
    }
}

#[test]
fn mistakes_are_named() {
    let folder = Folder::new();
    for (from, to, phrases) in [
        ("6e1", "", &["5 of its 3x2", "cut off"][..]),
        ("6e1", "6 7", &["line 8", "more than"]),
        ("1.5 2 3", "1,2,3", &["line 7", "1,2,3"]),
        ("2 3\n4", "two 3\n4", &["line 7", "two"]),
        ("cellsize 2.5\n", "", &["cellsize"]),
        ("nrows 2", "nrows 30000", &["promises 90000"]),
        ("ncols 3\nnrows 2", "ncols 99999\nnrows 99999", &["limit"]),
    ] {
        folder.write("a.asc", CLEAN.replace(from, to));
        folder.run("info a.asc").fails(1, phrases);
    }
}

#[test]
fn the_unit_of_the_cells_comes_from_a_prj_file_or_from_their_size() {
    let folder = Folder::new();
    let place = |corner: &str, cell: &str| {
        folder.write("a.asc", format!("ncols 2\nnrows 2\n{corner}\ncellsize {cell}\n100 110 120 130"));
        Info::of(&folder, "a.asc")
    };
    // A degree at latitude 60 is 55,800 m eastward and 111,412 m northward.
    place("xllcorner 10\nyllcorner 59.999", "0.001").assert_cell([55.8, 111.412]);
    place("xllcorner 10\nyllcorner 59.75", "0.25").assert_cell([55_800.0 / 4.0, 111_412.0 / 4.0]);
    place("xllcorner 0\nyllcorner 0", "0.5").assert_cell([0.5; 2]);
    place("xllcorner 10\nyllcorner 20", "1").assert_cell([1.0; 2]);

    let geographic = r#"GEOGCS["x",DATUM["x",SPHEROID["x",6378137.0,298.25]],UNIT["Degree",0.0174532925199433]]"#;
    folder.write("a.prj", geographic);
    place("xllcorner 10\nyllcorner 59", "1").assert_cell([55_800.0, 111_412.0]);
    for feet in [
        "Projection STATEPLANE\nUnits FEET\nZunits NO",
        r#"PROJCRS["x",ELLIPSOID["x",6378137,298],LENGTHUNIT["foot",0.3048]]"#,
    ] {
        folder.write("a.prj", feet);
        place("xllcorner 10\nyllcorner 59", "10").assert_cell([3.048; 2]);
    }
    let feet = r#"UNIT["Foot",0.3048]"#;
    folder.write(
        "a.prj",
        format!(r#"PROJCS["x",{geographic},PROJECTION["Transverse_Mercator"],{feet}],VERTCS["x",{feet}]"#),
    );
    let info = place("xllcorner 10\nyllcorner 59", "10");
    info.assert_cell([3.048; 2]);
    info.assert_heights([100.0, 110.0, 120.0, 130.0].map(|feet| feet * 0.3048));
}
