from conversion.releases.editor import (
    Editor as Editor,
    ReleaseError as ReleaseError,
    class_named as class_named,
)
from conversion.releases.reading import misfit as misfit
from conversion.releases.table import (
    AsRead as AsRead,
    OlderForm as OlderForm,
    Spellings as Spellings,
    Use as Use,
)
