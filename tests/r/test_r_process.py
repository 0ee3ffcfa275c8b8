"""What R may do to the Python process, each time in a new one."""

import os

import pytest

from mixprop_families.r.installation import find

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and a shell")

SURVIVES = """
    result = mp.estimate(**normals()[0])
    assert "r.glm" not in result.families.index and result.upper < 0.65
    print(mp.Registry.installed().named("r.glm")[0].why_unavailable())
"""


def test_other_families_never_touch_r(fresh_python):
    code = """
        from mixprop_families.r.installation import find
        mp.estimate(**normals()[0], families=["linear"])
        print("rpy2" in sys.modules, find.cache_info().misses)
    """
    assert fresh_python(code) == "False 0"


def test_without_rpy2_the_rest_works(fresh_python):
    assert "pip install '.[r]'" in fresh_python('\n    sys.modules["rpy2"] = None' + SURVIVES)


def test_a_stale_r_home_is_named(r, fresh_python, tmp_path):
    assert f"R_HOME is {tmp_path}" in fresh_python(SURVIVES, R_HOME=str(tmp_path))


@posix
def test_a_half_installed_r_does_not_end_the_process(r, fresh_python, tmp_path):
    """The real front end and shared library, in a home that has lost its packages."""
    home = tmp_path / "R"
    (home / "bin").mkdir(parents=True)
    for part in ("lib", "etc"):
        (home / part).symlink_to(f"{find().home}/{part}")
    front = home / "bin" / "Rscript"
    front.write_text(f'#!/bin/sh\nexec "{find().home}/bin/exec/R" --no-echo --no-save\n')
    front.chmod(0o755)
    assert "does not start" in fresh_python(SURVIVES, R_HOME=str(home))


def test_a_failing_profile_is_quoted(r, fresh_python, tmp_path):
    (tmp_path / "profile").write_text('stop("bad profile")\n')
    assert "bad profile" in fresh_python(SURVIVES, R_PROFILE_USER=str(tmp_path / "profile"))


def test_starting_r_is_silent_and_leaves_the_caller_s_state(r, fresh_python, tmp_path):
    (tmp_path / "profile").write_text('cat("Welcome")\nif (interactive()) quit()\n')
    (tmp_path / ".RData").write_text("not a workspace")
    code = """
        import os, signal
        signal.signal(signal.SIGINT, print)
        path = os.environ.get("LD_LIBRARY_PATH")
        mp.estimate(**normals()[0], families=["r.glm"])
        print(signal.getsignal(signal.SIGINT) is print, os.environ.get("LD_LIBRARY_PATH") == path)
    """
    assert fresh_python(code, R_PROFILE_USER=str(tmp_path / "profile")) == "True True"


@posix
@pytest.mark.parametrize("busy", ["repeat NULL", "Sys.sleep(600)", "repeat try(sort(runif(1e4)))"])
def test_ctrl_c_stops_r_and_the_next_call_works(script, fresh_python, busy):
    script(fit=f'{{ file.create("started"); {busy} }}')
    code = """
        import os, signal, subprocess
        signal.signal(signal.SIGINT, signal.default_int_handler)
        press = f"until [ -f started ]; do sleep 0.1; done; kill -INT {os.getpid()}"
        presser = subprocess.Popen(["sh", "-c", press])
        try:
            mp.estimate(**normals()[0], families=["my model.R"])
        except KeyboardInterrupt:
            print("stopped", mp.estimate(**normals()[0], families=["r.glm"]).upper < 0.65)
        finally:
            presser.kill()
    """
    assert fresh_python(code) == "stopped True"


def test_the_user_s_own_rpy2_session_keeps_its_random_numbers(r, fresh_python):
    code = """
        import os
        from mixprop_families.r.installation import find
        os.environ["R_HOME"] = find().home
        from rpy2.robjects import r
        r("set.seed(1, 'Wichmann-Hill'); before <- .Random.seed")
        mp.estimate(**normals()[0], families=["r.ranger"])
        print(r("identical(before, .Random.seed) && identical(ls(), 'before')")[0])
    """
    assert fresh_python(code) == "True"
