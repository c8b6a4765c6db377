-- Quarto sets a table's caption in a one-cell table, which Word may leave alone at the foot of a
-- page. This makes it a paragraph that stays with the table below it.
function Table(wrapper)
  local caption
  wrapper:walk({
    Div = function(float)
      if float.identifier:match("^tbl%-") then
        local real_table = false
        local inlines = pandoc.Inlines({})
        float:walk({
          Table = function() real_table = true end,
          Para = function(paragraph) inlines:extend(paragraph.content) end,
        })
        inlines = inlines:filter(function(inline) return inline.t ~= "RawInline" end)
        if not real_table then
          local style = { ["custom-style"] = "Table Caption" }
          caption = pandoc.Div(pandoc.Para(inlines), pandoc.Attr(float.identifier, {}, style))
        end
      end
    end,
  })
  return caption
end
