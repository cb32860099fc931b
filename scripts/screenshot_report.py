"""Take the picture of a report for the docs.

python scripts/screenshot_report.py results/human_chr20_part/report.html docs/report.png
"""

import shutil
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

report, picture = map(Path, sys.argv[1:])
with sync_playwright() as playwright:
    browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
    page = browser.new_page(viewport={"width": 1250, "height": 1165})
    page.goto(report.absolute().as_uri())
    page.add_style_tag(content=".scroller { max-height: 148px }")
    page.get_by_text("GC %").wait_for()
    page.wait_for_timeout(1000)
    page.screenshot(path=picture)
