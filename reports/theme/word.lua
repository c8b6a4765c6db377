-- Quarto sets each float in a one-cell table. That clips a full-width figure, and lets Word part a
-- caption from its figure or table. This makes them paragraphs whose styles keep them together.
local function styled(style, inlines, identifier)
  return pandoc.Div(pandoc.Para(inlines), pandoc.Attr(identifier or "", {}, { ["custom-style"] = style }))
end

local function unwrapped(float)
  local real_table, images, caption = false, pandoc.Inlines({}), pandoc.Inlines({})
  float:walk({
    Table = function() real_table = true end,
    Image = function(image) images:insert(image) end,
    Para = function(paragraph) caption:extend(paragraph.content) end,
  })
  caption = caption:filter(function(inline) return inline.t ~= "RawInline" and inline.t ~= "Image" end)
  if real_table then
    return nil
  elseif float.identifier:match("^tbl%-") and #images == 0 then
    return styled("Table Caption", caption, float.identifier)
  elseif float.identifier:match("^fig%-") and #images == 1 then
    return { styled("Captioned Figure", images, float.identifier), styled("Image Caption", caption) }
  end
end

function Table(wrapper)
  local blocks
  wrapper:walk({ Div = function(float) blocks = unwrapped(float) or blocks end })
  return blocks
end
