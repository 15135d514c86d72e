"""Every error that sidelight raises on purpose."""


class SidelightError(Exception):
    """The base of all sidelight's errors."""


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


class PoorPhotoError(UnusableFaceError):
    """A face too blurred, small, washed out or hidden to be a reference: strangers would pass as it."""


class UnknownPersonError(SidelightError):
    """A name that is not in the gallery."""


class ModelError(SidelightError):
    """Weights that are missing, damaged or cannot be downloaded."""


class NotEnoughDataError(SidelightError):
    """A method that needs more people or photos than the gallery holds."""


class StoreError(SidelightError):
    """A gallery that cannot be opened, read or written."""


class DataSetError(SidelightError):
    """A data folder or manifest that cannot be read."""
