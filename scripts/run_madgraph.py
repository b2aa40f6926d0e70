"""Compute amplitudes and unpolarised NLO cross sections with MadGraph5_aMC@NLO.

    python scripts/run_madgraph.py WORK [amplitudes] [w] [jets]

Writes tests/stored/madgraph_*.json, which the tests of pdffit.nlo compare with. It needs
mg5_aMC 3.5 and gfortran 14 on the path (conda-forge has them), and CT18NLO in their LHAPDF.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

import numpy as np

STORED = Path(__file__).parents[1] / "tests" / "stored"
SETTINGS = """set auto_update 0
set run_mode 0
set nb_core 1
set ninja None
set collier None
import model loop_sm-no_b_mass
"""
ENERGY, ALPHAS = 91.188, 0.118  # the model's μR and αs
CUTTOOLS = (r"(#MLReductionLib\n).*", r"\g<1>1")  # the one library that every copy has
LOOPS = [
    "g g > g g",
    "g g > u u~",
    "u g > u g",
    "u u~ > g g",
    "u d > u d",
    "u d~ > u d~",
    "u u~ > d d~",
    "u u > u u",
    "u u~ > u u~",
    "u d~ > ve e+",
]
TREES = [f"{process} g" for process in LOOPS] + [
    "u g > u d d~",
    "u g > u u u~",
    "u g > ve e+ d",
    "g d~ > ve e+ u~",
]

DRIVER = """      implicit none
      double precision p(0:3,{legs}), ans(0:3,0:9)
      integer h
      call setpara('../../Cards/param_card.dat')
      read(*,*) p
      ans=0
      do h=1,{helicities}
        call {routine}(p,h,ans)
        write(*,'(A,4E25.16)') 'RESULT', ans(:,0)
      enddo
      end
"""

ANALYSIS = """      subroutine analysis_begin(nwgt,info)
      character*(*) info(*)
      call HwU_inithist(nwgt,info)
{book}
      end
      subroutine analysis_end(dummy)
      double precision dummy
      call HwU_write_file
      end
      subroutine analysis_fill(p,istatus,ipdg,wgts,ibody)
      implicit double precision (a-h,o-z)
      include 'nexternal.inc'
      dimension p(0:4,nexternal),wgts(*),istatus(nexternal),ipdg(nexternal)
      dimension q(0:3,nexternal),pj(0:3,nexternal),jet(nexternal)
{fill}
      end
      double precision function pt_of(p)
      double precision p(0:3)
      pt_of=hypot(p(1),p(2))
      end
      double precision function eta_of(p)
      double precision p(0:3)
      eta_of=asinh(p(3)/hypot(p(1),p(2)))
      end
"""
W = {
    "process": "p p > e+ ve [QCD]",
    "settings": {"sqrt_s": 510.0, "scale": 80.398, "accuracy": 0.003},
    "histograms": {"eta": "3,0d0,1.5d0"},
    "fill": """      i=findloc(ipdg,-11,1)
      if (pt_of(p(0,i)).gt.25 .and. pt_of(p(0,i)).lt.50)
     &  call HwU_fill(1,abs(eta_of(p(0,i))),wgts)""",
    "cut": ".true.",
}
JETS = {
    "process": "p p > j j QED=0 / t [QCD]",
    "settings": {"sqrt_s": 200.0, "scale": 25.0, "accuracy": 0.004},
    "histograms": {"pT": "2,20d0,30d0", "m_jj": "2,42d0,62d0"},
    "fill": """      q(:,1:3)=p(0:3,3:5)
      call amcatnlo_fastjetppgenkt(q,3,0.6d0,10d0,-1d0,pj,njet,jet)
      do i=1,njet
        if (abs(eta_of(pj(0,i))).lt.1) call HwU_fill(1,pt_of(pj(0,i)),wgts)
      enddo
      if (njet.lt.2) return
      q(:,1)=pj(:,1)+pj(:,2)
      if (pt_of(pj(0,1)).gt.20 .and. pt_of(pj(0,2)).gt.15 .and.
     &  max(abs(eta_of(pj(0,1))),abs(eta_of(pj(0,2)))).lt.0.8d0)
     &  call HwU_fill(2,sqrt(q(0,1)**2-sum(q(1:3,1)**2)),wgts)""",
    "cut": "sum(hypot(p(1,3:5),p(2,3:5))).gt.39",  # below this, no jet reaches 20 GeV
}


def run(*command: str, folder: Path, text: str = "") -> str:
    done = subprocess.run(command, cwd=folder, input=text, text=True, capture_output=True)
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed in {folder}:\n{done.stdout}{done.stderr}")
    return done.stdout


def madgraph(work: Path, commands: str) -> None:
    (work / "commands.txt").write_text(SETTINGS + commands)
    run("mg5_aMC", "commands.txt", folder=work)


def momenta(legs: int, rng: np.random.Generator) -> np.ndarray:
    """A random massless event, shape (leg, 4), in units of its energy."""
    final = rng.normal(size=(legs - 2, 3))
    final -= final.mean(axis=0)
    final = np.column_stack([np.linalg.norm(final, axis=1), final])
    return np.vstack([[0.5, 0, 0, 0.5], [0.5, 0, 0, -0.5], final / final[:, 0].sum()])


def amplitude(work: Path, process: str, loop: bool, rng: np.random.Generator) -> dict:
    """|M|² for each helicity, as MadGraph averages it; for loops also 1, 1/ε and 1/ε²."""
    name = re.sub(r"\W", "", process.replace("~", "x")) + "_loop" * loop
    orders = ("" if "e+" in process else " QED=0") + " / t" + " [virt=QCD]" * loop
    if not (work / name).exists():
        madgraph(work, f"generate {process}{orders}\noutput standalone {name}\n")
    (folder,) = (work / name / "SubProcesses").glob("P*")
    if loop:
        edit(folder.parent / "MadLoopParams.dat", r"(^#\w+\n)!?", r"\1")  # take the defaults
        edit(folder.parent / "MadLoopParams.dat", *CUTTOOLS)
        edit(folder.parent / "MadLoopParams.dat", r"(#HelicityFilterLevel\n).*", r"\g<1>0")
        helicities = np.loadtxt(next(folder.glob("MadLoop5_resources/*HelConfigs.dat")), int)
        routine = (folder / "proc_prefix.txt").read_text().strip() + "sloopmatrixhel"
    else:
        rows = re.findall(r"DATA \(NHEL.*/(.*)/", (folder / "matrix.f").read_text())
        helicities, routine = np.array([row.split(",") for row in rows], int), "smatrixhel"
    count, legs = helicities.shape
    (folder / "check_sa.f").write_text(DRIVER.format(legs=legs, helicities=count, routine=routine))
    run("make", "check", folder=folder)
    p = momenta(legs, rng)
    output = run("./check", folder=folder, text=" ".join(map(str, ENERGY * p.ravel())))
    values = np.array([line.split() for line in re.findall("RESULT(.*)", output)], float)
    values = values[:, : 4 if loop else 1] * ENERGY ** (2 * legs - 8)
    values[:, 1:] /= ALPHAS / (2 * np.pi)
    return {
        "process": process,
        "momenta": p.tolist(),
        "values": {
            "".join("+" if h > 0 else "-" for h in helicity): [float(f"{v:.10e}") for v in value]
            for helicity, value in zip(helicities, values, strict=True)
            if value[0] > 1e-14 * values[:, 0].max()
        },
    }


def amplitudes(work: Path) -> dict:
    rng = np.random.default_rng(0)
    return {
        "energy": ENERGY,
        "alphas": ALPHAS,
        "loops": [amplitude(work, process, True, rng) for process in LOOPS],
        "trees": [amplitude(work, process, False, rng) for process in TREES],
    }


def edit(path: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, path.read_text(), flags=re.MULTILINE)
    if not count:
        sys.exit(f"{path} has no '{pattern}'.")
    path.write_text(text)


def cross_sections(work: Path, name: str, job: dict) -> dict:
    """Rows of low edge, high edge, σ and its error, in pb, with a unit CKM matrix."""
    folder, settings = work / name, job["settings"]
    madgraph(work, f"generate {job['process']}\noutput {name} -f\n")
    card = {
        "ebeam1|ebeam2": settings["sqrt_s"] / 2,
        "muR_ref_fixed|muF_ref_fixed": settings["scale"],
        "fixed_ren_scale|fixed_fac_scale": True,
        "req_acc_FO": settings["accuracy"],
        "reweight_scale": False,
        "pdlabel": "lhapdf",
        "lhaid": 14400,
        "iseed": 1,
        "jetalgo": -1,
        "jetradius": 0.6,
        "ptj": 10,
    }
    for key, value in card.items():
        edit(folder / "Cards/run_card.dat", rf"^[^#=\n]*= ({key})\b", rf" {value} = \1")
    edit(folder / "Cards/MadLoopParams.dat", *CUTTOOLS)
    edit(folder / "Cards/param_card.dat", r"^DECAY +24 .*", "DECAY 24 2.085")
    edit(
        folder / "SubProcesses/dummy_fct.f", r"dummy_cuts = \.true\..*", f"dummy_cuts={job['cut']}"
    )
    book = [
        f"      call HwU_book({number},'{title}',{bins})"
        for number, (title, bins) in enumerate(job["histograms"].items(), 1)
    ]
    (folder / "FixedOrderAnalysis/analysis_HwU_template.f").write_text(
        ANALYSIS.format(book="\n".join(book), fill=job["fill"])
    )
    run("bin/calculate_xsect", "NLO", "-f", folder=folder)
    text = (folder / "Events/run_01/MADatNLO.HwU").read_text()
    tables = re.findall(r'<histogram> \d+ "(\w+).*?\n(.*?)<\\histogram>', text, re.DOTALL)
    return settings | {title: np.loadtxt(rows.splitlines()).tolist() for title, rows in tables}


def main() -> None:
    work = Path(sys.argv[1]).resolve()
    work.mkdir(exist_ok=True)
    for name in sys.argv[2:] or ("amplitudes", "w", "jets"):
        job = {"w": W, "jets": JETS}.get(name)
        result = cross_sections(work, name, job) if job else amplitudes(work)
        (STORED / f"madgraph_{name}.json").write_text(json.dumps(result) + "\n")


if __name__ == "__main__":
    main()
