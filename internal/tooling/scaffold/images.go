package scaffold

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
)

// The sizes that the plugin guide asks for.
var imageSizes = map[string]image.Point{"images/logo.png": {400, 400}, "images/banner.png": {1280, 640}}

// placeholder draws a ring on a plain ground.
func placeholder(size image.Point) *image.Paletted {
	palette := color.Palette{color.RGBA{0x1f, 0x29, 0x37, 0xff}, color.RGBA{0x00, 0xad, 0xd8, 0xff}}
	picture := image.NewPaletted(image.Rectangle{Max: size}, palette)
	inner, outer := size.Y/5, size.Y/4
	for y := range size.Y {
		for x := range size.X {
			dx, dy := x-size.X/2, y-size.Y/2
			if distance := dx*dx + dy*dy; inner*inner <= distance && distance <= outer*outer {
				picture.SetColorIndex(x, y, 1)
			}
		}
	}
	return picture
}

// IsPlaceholder reports whether a PNG file shows what a new plugin starts with.
// It compares pixels, as an optimiser or another Go release encodes them otherwise.
func IsPlaceholder(file []byte) bool {
	config, err := png.DecodeConfig(bytes.NewReader(file))
	for _, size := range imageSizes {
		if err == nil && size == image.Pt(config.Width, config.Height) {
			picture, err := png.Decode(bytes.NewReader(file))
			return err == nil && samePixels(picture, placeholder(size))
		}
	}
	return false
}

func samePixels(a, b image.Image) bool {
	for y := range a.Bounds().Dy() {
		for x := range a.Bounds().Dx() {
			if color.RGBAModel.Convert(a.At(x, y)) != color.RGBAModel.Convert(b.At(x, y)) {
				return false
			}
		}
	}
	return true
}
