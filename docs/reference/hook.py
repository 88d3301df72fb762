"""The MkDocs hook that adds the references. They are made from the code at each build."""

from mkdocs.structure.files import File

from docs.reference import api, ops, passes

PAGES = {"passes": passes.page, "ops": ops.page, "api": api.page}


def on_files(files, config):
    for name, page in PAGES.items():
        text = "\n\n".join(filter(None, page()))
        files.append(File.generated(config, f"reference/{name}.md", content=text))
    return files
