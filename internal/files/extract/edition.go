package extract

// Edition numbers the way in which files are read. Raise it in a release that reads some file
// differently, and stored documents are read again from their bytes.
const Edition = 1
