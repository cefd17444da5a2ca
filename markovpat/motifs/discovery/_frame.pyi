from markovpat.motifs.discovery._profile import Profile
from markovpat.motifs.discovery._windows import Windows

class Frame:
    def __init__(self, windows: Windows, profile: Profile, max_margin: int) -> None: ...
