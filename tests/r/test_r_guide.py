"""The script and the plugin in docs/r-families.md work as written."""

import re
import subprocess
import sys


def test_the_guide_s_plugin_installs_and_takes_part(r, fresh_python, tmp_path, pytestconfig):
    guide = (pytestconfig.rootpath / "docs" / "r-families.md").read_text(encoding="utf-8")
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", guide, flags=re.DOTALL))
    files = {"my_logit/logit.R": "r", "my_logit/__init__.py": "py", "pyproject.toml": "toml"}
    project = tmp_path / "project"
    (project / "my_logit").mkdir(parents=True)
    for name, language in files.items():
        (project / name).write_text(blocks[language], encoding="utf-8")
    lines = [line for language in files.values() for line in blocks[language].splitlines() if line]
    assert len(lines) < 20

    install = ["uv", "pip", "install", "--quiet", "--python", sys.executable, "--target", "site"]
    subprocess.run([sys.executable, "-m", *install, project], cwd=tmp_path, check=True)
    code = """
        sys.path.append("site")
        mp.testing.check_family("logit")
        family = mp.estimate(**normals()[0]).families.loc["logit"]
        print(family["provider"], family["upper"] < 0.75)
    """
    assert fresh_python(code) == "my_logit 0.1.0 True"
