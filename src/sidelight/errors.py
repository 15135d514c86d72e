"""Every error that sidelight raises on purpose."""

from typing import Any, Self


class SidelightError(Exception):
    """The base of all sidelight's errors."""

    skipped: tuple[Any, ...] = ()
    """After an enrollment that stored nothing, each input that was `Skipped`."""
    _is_result = False

    def as_result(self) -> Self:
        """For a batch call that returns the error in place of a result: `if result:` must not pass."""
        self._is_result = True
        return self.with_traceback(None)

    def __bool__(self) -> bool:
        # Once raised it is true again, since futures take a false exception for none.
        return not self._is_result or self.__traceback__ is not None


class InvalidArgumentError(SidelightError, ValueError):
    """A name, rate or option that cannot be used."""


class ImageError(SidelightError):
    """An input that cannot be read as a picture."""


class ImageTooLargeError(ImageError):
    """A picture past the pixel limit."""


class UnusableFaceError(SidelightError):
    """A picture that does not show the one face that was needed."""


class NoFaceError(UnusableFaceError):
    """A picture in which no face was found."""


class SeveralFacesError(UnusableFaceError):
    """A picture with two or more prominent faces."""


class DifferentPersonError(UnusableFaceError):
    """A photo that shows someone other than the person it is enrolled for."""


class DuplicateFaceError(DifferentPersonError):
    """A face that is already enrolled under another name, which is `other`."""

    def __init__(self, message: str, other: str = "") -> None:
        super().__init__(message)
        self.other = other


class MixedPeopleError(DifferentPersonError):
    """Photos for a new person that show several people. `groups` has their labels, by person."""

    def __init__(self, message: str, groups: tuple[tuple[str, ...], ...] = ()) -> None:
        super().__init__(message)
        self.groups = groups


class PoorPhotoError(UnusableFaceError):
    """A face too blurred, small, washed out or hidden to be a reference: strangers would pass as it."""


class UnknownPersonError(SidelightError):
    """A name that is not in the gallery."""


class UnknownPhotoError(SidelightError):
    """A photo id that is not in the gallery."""


class NameTakenError(InvalidArgumentError):
    """A name that already belongs to someone. `other` is that name as it is stored."""

    def __init__(self, message: str, other: str = "") -> None:
        super().__init__(message)
        self.other = other


class SimilarNameError(NameTakenError):
    """A new name that differs from an enrolled one only by case, spacing or invisible characters."""


class ArchiveError(SidelightError):
    """An archive or a backup that cannot be read or written."""


class ModelError(SidelightError):
    """Weights that are missing, damaged or cannot be downloaded."""


class NotEnoughDataError(SidelightError):
    """A method that needs more people or photos than the gallery holds."""


class StoreError(SidelightError):
    """A gallery that cannot be opened, read or written."""


class DataSetError(SidelightError):
    """A data folder or manifest that cannot be read."""
