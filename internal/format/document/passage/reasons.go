package passage

// The reasons for a gap that several formats have.
const (
	OnlyPictures   = "it has pictures but no text, and pictures are not read"
	LargePicture   = "it has a large picture, such as a scan or a screenshot, which is not read"
	EmbeddedObject = "an embedded file or object is not read"
	Hidden         = "it is hidden, and so left out"
	HiddenText     = "hidden text is left out"
	NoValues       = "some formulas have no saved result; open it in a spreadsheet program and save it again"
)
